#pragma once

#include <memory>
#include <vector>

#include "capture/trigger.h"

namespace unspool::capture {

struct WaitOptions {
  std::vector<profile::EventId> events;  // Each gets every wait: `off-cpu`, `wall` or both.
  uint64_t shortest_ns = 0;
  uint64_t longest_ns = UINT64_MAX;
};

// Time off the CPU, by stack. The kind of wait is the innermost frame.
std::unique_ptr<Trigger> make_wait_trigger(WaitOptions options);

}  // namespace unspool::capture
