#pragma once

#include <map>
#include <memory>
#include <string>

#include "triggers/trigger.h"

namespace unspool::triggers {

// The conditions of --when that are not probes.
struct AlarmConditions {
  // Returns false if `text` is a probe. Throws if it is nothing at all.
  bool add(const std::string& text);
  bool empty() const { return !crash && !oom && signals.empty(); }

  bool crash = false;
  bool oom = false;
  std::map<int, std::string> signals;  // Each has the text that asked for it.
};

// Makes the trigger that raises those alarms. The stack of a crash is a sample of `crash_event`.
std::unique_ptr<Trigger> make_alarm_trigger(AlarmConditions conditions,
                                            profile::EventId crash_event);

}  // namespace unspool::triggers
