#pragma once

#include <vector>

#include "runtimes/cpython/objects.h"

namespace unspool::runtimes::cpython {

// One of asyncio's tasks, as one snapshot has it.
struct Task {
  enum class State : uint8_t { done, unstarted, ready, waiting, running };

  State state = State::done;
  uint64_t awaited = 0;           // The future that it waits for.
  std::vector<CodeFrame> frames;  // Innermost first. A running task has only its outermost.
  bool is_too_deep = false;

  uint64_t hash() const;
};

Task read_task(Objects& objects, uint64_t task);

// Returns the task that waits for `task` to finish, or zero. The wait may be through gather(),
// wait(), wait_for(), shield() or a TaskGroup.
uint64_t awaiter_of(Objects& objects, uint64_t task);

}  // namespace unspool::runtimes::cpython
