#pragma once

#include "capture/trigger.h"

namespace unspool::capture {

// Begins the waits of the target's threads that are off their CPUs already, and puts their stacks
// in the dictionary. No thread is stopped.
void define_stacks_of_waiting_threads(const BpfObject& bpf, Workspace& workspace);

}  // namespace unspool::capture
