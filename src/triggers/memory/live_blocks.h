#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "kernel/bpf_object.h"
#include "stacks/stack.h"

namespace unspool::triggers {

// Sums the sampled blocks that have not been freed, and returns each sum with the key of its stack.
// Blocks share a sum if one thread allocated them from one stack at about the same time.
std::vector<std::pair<uint64_t, stacks::Occurrence>> sum_live_blocks(const kernel::BpfObject& bpf);

}  // namespace unspool::triggers
