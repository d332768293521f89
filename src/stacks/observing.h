#pragma once

#include "process/process_table.h"
#include "stacks/stack.h"
#include "unspool/observers.h"

// Tells a library user's Observers, in the public API's terms.
namespace unspool::stacks {

void stream_sample(const Observers& observers, const Stack& stack, const Occurrence& occurrence,
                   const profile::Event& event, int64_t value);

void stream_process_change(const Observers& observers, process::ProcessChange change,
                           const process::Process& process);

// Empty if no observer needs to know of processes.
process::Labeler labeler_for(const Observers& observers);

}  // namespace unspool::stacks
