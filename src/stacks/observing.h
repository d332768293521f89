#pragma once

#include "process/process_table.h"
#include "stacks/stack.h"
#include "unspool/observers.h"

// These call a library user's Observers, with the public API's types.
namespace unspool::stacks {

void stream_sample(const Observers& observers, const Stack& stack, const Occurrence& occurrence,
                   const profile::Event& event, int64_t value, std::string_view thread_name);

void stream_process_change(const Observers& observers, process::ProcessChange change,
                           const process::Process& process);

// Returns an empty function if no observer needs to know of processes.
process::Labeler labeler_for(const Observers& observers);

}  // namespace unspool::stacks
