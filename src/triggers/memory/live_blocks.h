#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "kernel/bpf_object.h"
#include "stacks/stack.h"

namespace unspool::triggers {

// The sampled blocks that have not been freed, each sum with the key of its stack. Those that one
// thread allocated from one stack at about the same time are added up.
std::vector<std::pair<uint64_t, stacks::Occurrence>> sum_live_blocks(const kernel::BpfObject& bpf);

}  // namespace unspool::triggers
