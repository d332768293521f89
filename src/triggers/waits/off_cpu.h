#pragma once

#include <memory>
#include <vector>

#include "triggers/waits/wait_use.h"

namespace unspool::triggers {

struct OffCpuOptions {
  std::vector<profile::EventId> events;  // Such as `off-cpu` and `wall`. Each gets every wait.
  std::vector<profile::EventId> walls;   // Those of `events` that get the time on the CPU too.
  uint64_t clock_period = 0;
  uint64_t shortest_ns = 0;
  uint64_t longest_ns = UINT64_MAX;
  bool names_wakers = false;
  bool shows_tasks = true;

  bool counts(uint64_t length) const { return length >= shortest_ns && length <= longest_ns; }
};

// Makes the use that records time off the CPU, by stack, and for `wall` the clock's samples too.
// The kind of wait is added to each stack as its innermost frame.
std::unique_ptr<ClockedWaitUse> make_off_cpu(OffCpuOptions options);

}  // namespace unspool::triggers
