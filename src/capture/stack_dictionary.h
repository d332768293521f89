#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "capture/stack.h"

namespace unspool::capture {

using StackPtr = std::shared_ptr<const Stack>;

// The stacks that the kernel has sent once and now refers to by key (define_stack in bpf/stacks.h).
class StackDictionary {
 public:
  void define(uint64_t key, const Stack& stack) {
    Entry& entry = stacks_[key];
    if (!entry.stack) entry.stack = std::make_shared<const Stack>(stack);
    entry.age = 0;
  }

  // Null if the key is zero, as it is for a stack that was lost. This counts as a use.
  StackPtr find(uint64_t key) {
    const auto found = stacks_.find(key);
    if (found == stacks_.end()) return nullptr;
    found->second.age = 0;
    return found->second.stack;
  }

  // Forgets stacks in two steps, so that no record on its way is left without one. It returns the
  // keys that have just fallen idle, which the kernel must be made to send anew before it next uses
  // them; two calls later, those still unused are dropped.
  std::vector<uint64_t> age() {
    constexpr uint8_t kIdle = 2;
    constexpr uint8_t kForgotten = 4;
    std::vector<uint64_t> idle;
    for (auto& [key, entry] : stacks_) {
      if (++entry.age == kIdle) idle.push_back(key);
    }
    absl::erase_if(stacks_, [](const auto& item) { return item.second.age == kForgotten; });
    return idle;
  }

 private:
  struct Entry {
    StackPtr stack;
    uint8_t age = 0;
  };

  absl::flat_hash_map<uint64_t, Entry> stacks_;
};

}  // namespace unspool::capture
