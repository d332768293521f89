#pragma once

#include <vector>

#include "probes/sites/object.h"
#include "triggers/probes/uprobe_method.h"

namespace unspool::triggers {

// The instructions to probe in allocators, with the cookies of bpf/memory_abi.h.
struct AllocatorPoints {
  // Probes come into use in this order. The entries of functions that allocate come last, so that
  // no block is seen while its return or its free could still be missed.
  std::vector<UprobePoint> always;
  // The returns of functions that fail only when the kernel refuses them memory. They stay unprobed
  // until such a failure becomes possible.
  std::vector<UprobePoint> when_memory_is_short;

  void append(const AllocatorPoints& more);
};

// Returns no points if the object holds no allocator. Functions that only free are probed only if
// `follows_blocks` is set.
AllocatorPoints find_allocator_points(probes::Object& object, bool follows_blocks, Log& log);

}  // namespace unspool::triggers
