#pragma once

#include <vector>

#include "bpf/wait_abi.h"
#include "triggers/trigger.h"

namespace unspool::triggers {

// Begins a wait for each of the target's threads that is already off its CPU, and puts the thread's
// stack in the stack dictionary. No thread is stopped for this.
std::vector<abi::waiting_thread> define_stacks_of_waiting_threads(const kernel::BpfObject& bpf,
                                                                  Workspace& workspace);

}  // namespace unspool::triggers
