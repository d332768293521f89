#pragma once

#include <memory>
#include <string>
#include <vector>

#include "perf/counter.h"
#include "triggers/trigger.h"

namespace unspool::triggers {

// What a session is to capture.
struct EventPlan {
  std::vector<profile::Event> events;
  std::vector<perf::Counter> counters;             // Either back end can sample counters.
  std::vector<std::unique_ptr<Trigger>> triggers;  // Triggers need the BPF back end.
};

// Works out the counters and triggers that the named events need. Throws if an event is unknown, or
// is not available for this target.
EventPlan plan_events(const EventOptions& events, const HistoryOptions& history,
                      const stacks::Options& options, Log& log);

}  // namespace unspool::triggers
