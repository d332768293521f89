#include "stacks/stack_pool.h"

namespace unspool::stacks {

StackPtr StackPool::intern(const Stack& stack) {
  return *stacks_.lazy_emplace(
      stack, [&](const auto& construct) { construct(std::make_shared<const Stack>(stack)); });
}

void StackPool::drop_unused() {
  absl::erase_if(stacks_, [](const StackPtr& stack) { return stack.use_count() == 1; });
}

}  // namespace unspool::stacks
