#pragma once

#include <vector>

#include "capture/options.h"
#include "capture/probes/uprobes.h"

namespace unspool::capture {

// Where to probe the target's allocators, with the cookies of bpf/memory_abi.h. Throws if it has
// none.
std::vector<UprobePoint> find_allocator_points(const Options& options, bool follows_blocks,
                                               Log& log);

}  // namespace unspool::capture
