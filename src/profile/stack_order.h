#pragma once

#include <cstdint>
#include <vector>

#include "unspool/stack_table.h"

namespace unspool::profile {

// For each stack, its place when all are sorted from their outermost frames. Stacks that share the
// most callers are then neighbours.
std::vector<uint32_t> ranks_from_root(const StackTable& stacks);

}  // namespace unspool::profile
