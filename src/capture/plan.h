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

// Throws if an event is unknown, or can't be had from this target.
Plan plan_events(const EventOptions& events, const Options& options, Log& log);

}  // namespace unspool::capture
