#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "triggers/waits/wait_use.h"

namespace unspool::triggers {

struct OffCpuOptions {
  std::vector<profile::EventId> events;  // `off-cpu`, `wall` or both. Each gets every wait.
  std::optional<profile::EventId> wall;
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
