#pragma once

#include "stacks/assembly.h"
#include "stacks/flight_recorder.h"
#include "target/resolved_target.h"

namespace unspool::triggers {

// What a live session's back end and triggers share: the parts that make stacks, and the target
// that the stacks come from. It belongs to the thread that holds the collector's lock.
struct Workspace : stacks::Assembly {
  using Assembly::Assembly;

  target::ResolvedTarget target{options.target};
  std::vector<stacks::Alarm> alarms;  // Triggers add them, and the flight recorder takes them.
};

}  // namespace unspool::triggers
