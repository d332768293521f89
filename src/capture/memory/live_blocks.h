#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "capture/bpf_object.h"
#include "capture/stack.h"

namespace unspool::capture {

// The sampled blocks that have not been freed, each sum with the key of its stack. Those that one
// thread allocated from one stack at about the same time are added up.
std::vector<std::pair<uint64_t, Occurrence>> sum_live_blocks(const BpfObject& bpf);

}  // namespace unspool::capture
