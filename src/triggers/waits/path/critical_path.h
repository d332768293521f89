#pragma once

#include <memory>

#include "triggers/waits/wait_use.h"

namespace unspool::triggers {

// Makes the use that gives each moment of a command, or of one process's main thread, to the stack
// that it was really waiting for. It records nothing until the capture ends. Throws if the target
// has no one path.
std::unique_ptr<ClockedWaitUse> make_critical_path(profile::EventId event, const Target& target,
                                                   uint64_t clock_period, bool is_of_calls);

}  // namespace unspool::triggers
