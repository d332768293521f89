#pragma once

#include <vector>

#include "triggers/memory/allocator_points.h"

namespace unspool::triggers {

// An allocator that a process has mapped.
struct MappedAllocator {
  AllocatorPtr allocator;
  bool is_sampled = false;  // It holds the malloc that our sampler stands in for.
};

using ProbeSet = std::pair<AllocatorPtr, PointSet>;

// Returns the points that a process needs, given all the allocators that it has mapped. Those are
// its samplers' probes, and breakpoints in whatever no sampler covers.
std::vector<ProbeSet> choose_points(const std::vector<MappedAllocator>& mapped);

}  // namespace unspool::triggers
