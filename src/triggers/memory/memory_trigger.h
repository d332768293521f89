#pragma once

#include <memory>

#include "triggers/memory/memory_events.h"
#include "triggers/trigger.h"

namespace unspool::triggers {

// Makes the trigger that records allocations and live memory, by stack. Throws if the target has no
// allocator that we know.
std::unique_ptr<Trigger> make_memory_trigger(const MemoryEvents& events, const EventOptions& chosen,
                                             const stacks::Options& options, Log& log);

}  // namespace unspool::triggers
