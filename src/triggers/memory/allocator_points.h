#pragma once

#include <vector>

#include "probes/sites/object.h"
#include "triggers/probes/uprobe_method.h"

namespace unspool::triggers {

// Where to probe allocators, with the cookies of bpf/memory_abi.h.
struct AllocatorPoints {
  // The entries that allocate come last, so that no block is seen whose end might not be.
  std::vector<UprobePoint> always;
  // The returns of functions that fail only when the kernel refuses them memory.
  std::vector<UprobePoint> when_memory_is_short;

  void append(const AllocatorPoints& more);
};

// None if the object holds no allocator. Frees are probed only if `follows_blocks`.
AllocatorPoints find_allocator_points(probes::Object& object, bool follows_blocks, Log& log);

}  // namespace unspool::triggers
