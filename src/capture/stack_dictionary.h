#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "base/clock.h"
#include "capture/stack.h"

namespace unspool::capture {

using StackPtr = std::shared_ptr<const Stack>;

// The stacks that the kernel has sent once and now refers to by key (define_stack in bpf/stacks.h).
class StackDictionary {
 public:
  void define(uint64_t key, const Stack& stack) {
    Entry& entry = stacks_[key];
    if (!entry.stack) {
      entry.stack = std::make_shared<const Stack>(stack);
      ++added_since_aging_;
    }
    entry.age = 0;
  }

  // Null if the key is zero, as it is for a stack that was lost. This counts as a use.
  StackPtr find(uint64_t key) {
    const auto found = stacks_.find(key);
    if (found == stacks_.end()) return nullptr;
    found->second.age = 0;
    return found->second.stack;
  }

  // A flood of new stacks is aged sooner, but never so soon that a sum in the kernel, which waits
  // up to two epochs to be read, could outlive its stack.
  bool is_due_to_age(uint64_t now) const {
    constexpr size_t kFlood = 10'000;
    return now >= aged_at_ + (added_since_aging_ > kFlood ? 300 * kMillisecond : 5 * kSecond);
  }

  // Forgets stacks in two steps, so that no record on its way is left without one. It returns the
  // keys that have just fallen idle, which the kernel must be made to send anew before it next uses
  // them; two calls later, those still unused are dropped.
  std::vector<uint64_t> age(uint64_t now) {
    constexpr uint8_t kIdle = 2;
    constexpr uint8_t kForgotten = 4;
    aged_at_ = now;
    added_since_aging_ = 0;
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
  uint64_t aged_at_ = 0;
  size_t added_since_aging_ = 0;
};

}  // namespace unspool::capture
