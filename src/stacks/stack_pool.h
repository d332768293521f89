#pragma once

#include <absl/container/flat_hash_set.h>

#include "stacks/stack.h"

namespace unspool::stacks {

// Keeps one copy of each distinct stack, so that equal stacks have equal pointers. Only the thread
// that handles records calls it.
class StackPool {
 public:
  StackPtr intern(const Stack& stack);
  // Forgets the stacks that nothing else holds.
  void drop_unused();

 private:
  struct ByContent {
    using is_transparent = void;  // NOLINT(*-identifier-naming)

    static auto fields(const Stack& stack) {
      return std::tie(stack.frames, stack.ending, stack.pid, stack.process_name, stack.thread_name);
    }
    static auto fields(const StackPtr& stack) { return fields(*stack); }

    size_t operator()(const auto& stack) const { return absl::HashOf(fields(stack)); }
    bool operator()(const auto& one, const auto& other) const {
      return fields(one) == fields(other);
    }
  };

  absl::flat_hash_set<StackPtr, ByContent, ByContent> stacks_;
};

}  // namespace unspool::stacks
