#pragma once

#include <memory>
#include <string>
#include <vector>

#include "capture/counter.h"
#include "capture/trigger.h"

namespace unspool::capture {

// What a session is to capture.
struct Plan {
  std::vector<profile::Event> events;
  std::vector<Counter> counters;                   // Either back end can sample these.
  std::vector<std::unique_ptr<Trigger>> triggers;  // These need BPF.
};

struct EventOptions {
  std::vector<std::string> names;  // As given to -e; "cpu" if there are none.
  uint64_t frequency = 999;
  uint64_t period = 0;  // If not zero, perf events but the CPU clock are sampled by this instead.
  uint32_t alloc_interval = 4096;  // The mean number of bytes between samples.
  uint64_t min_block_ns = 0;
  uint64_t max_block_ns = UINT64_MAX;
};

// Throws if an event is unknown, or can't be had from this target.
Plan plan_events(const EventOptions& events, const Options& options, Log& log);

}  // namespace unspool::capture
