#pragma once

#include "runtimes/hotspot/jvm.h"
#include "runtimes/tasks.h"

namespace unspool::runtimes::hotspot {

// Walks the frames that a parked virtual thread has in the heap, with the kernel's own walker.
// `tail` is the address of its continuation's field of that name.
TaskStack walk_frozen_stack(Jvm& jvm, Snapshot& snapshot, uint64_t tail);

// Returns a hash of those frames' bytes.
uint64_t hash_frozen_stack(const Jvm& jvm, Snapshot& snapshot, uint64_t tail);

}  // namespace unspool::runtimes::hotspot
