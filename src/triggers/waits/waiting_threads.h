#pragma once

#include "triggers/trigger.h"

namespace unspool::triggers {

// Begins the waits of the target's threads that are off their CPUs already, and puts their stacks
// in the dictionary. No thread is stopped.
void define_stacks_of_waiting_threads(const kernel::BpfObject& bpf, Workspace& workspace);

}  // namespace unspool::triggers
