#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>

#include "capture/stack.h"

namespace unspool::capture {

using StackPtr = std::shared_ptr<const Stack>;

// The stacks that the kernel has sent once and now refers to by key (define_stack in bpf/stacks.h).
class StackDictionary {
 public:
  void define(uint64_t key, const Stack& stack) {
    if (!stacks_.contains(key)) stacks_[key] = std::make_shared<const Stack>(stack);
  }

  // Null if the key is zero, as it is for a stack that was lost.
  StackPtr find(uint64_t key) const {
    const auto found = stacks_.find(key);
    return found == stacks_.end() ? nullptr : found->second;
  }

 private:
  absl::flat_hash_map<uint64_t, StackPtr> stacks_;
};

}  // namespace unspool::capture
