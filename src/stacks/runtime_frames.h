#pragma once

#include <span>

#include "runtimes/findings.h"
#include "runtimes/instances.h"
#include "stacks/stack.h"

// The steps by which runtimes change a native stack, in the order that StackBuilder takes them.
namespace unspool::stacks {

// Gives the frames that a runtime's hook noted their code, and removes those that a runtime hides.
// The stack's user frames must still be the native ones, starting at `first`, and `addresses` are
// theirs in the process. It keeps findings.frame_ends in step.
void revise_walked_frames(Stack& stack, size_t first, std::span<const RuntimeAddress> addresses,
                          runtimes::Findings& findings, const process::Process& process,
                          runtimes::Instances& instances, uint64_t time);

// Puts the frames that one runtime listed among the user frames, which start at `first`, and
// removes the native frames that they replace. It keeps findings.frame_ends in step, for the next
// runtime.
void insert_listed_frames(Stack& stack, size_t first, const runtimes::FrameList& list,
                          runtimes::Resident& resident, const process::AddressSpace& space,
                          runtimes::Findings& findings, bool show_dispatch, uint64_t time);

// Gives each remaining frame of generated code its Code, from the runtime that has claimed it.
void identify_generated_frames(Stack& stack, size_t first, const process::Process& process,
                               runtimes::Instances& instances, uint64_t time);

}  // namespace unspool::stacks
