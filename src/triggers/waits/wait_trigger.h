#pragma once

#include <memory>
#include <vector>

#include "triggers/trigger.h"

namespace unspool::triggers {

// The timer that gives `wall` its time on the CPU.
struct WallClock {
  profile::EventId event = 0;
  uint64_t period = 0;  // Zero without `wall`.
};

struct WaitOptions {
  std::vector<profile::EventId> events;  // `off-cpu`, `wall` or both. Each gets every wait.
  uint64_t shortest_ns = 0;
  uint64_t longest_ns = UINT64_MAX;
  WallClock wall;
};

// Makes the trigger that records time off the CPU, by stack. The kind of wait is added to each
// stack as its innermost frame.
std::unique_ptr<Trigger> make_wait_trigger(WaitOptions options);

}  // namespace unspool::triggers
