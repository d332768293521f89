#pragma once

#include <span>

#include "runtimes/runtimes.h"
#include "stacks/stack.h"

namespace unspool::stacks {

// Each works on a stack's user frames, which start at `first`.

// `ends` say where each of them ends, as in runtimes::NativeFrame.
std::vector<runtimes::NativeFrame> native_frames(const Stack& stack, size_t first,
                                                 std::span<const uint32_t> ends);

void insert_interpreted_frames(Stack& stack, size_t first,
                               std::span<const runtimes::MixedFrame> mixed);

// Ties each frame of code made at run time to what its JIT has said of it.
void link_generated_frames(Stack& stack, size_t first, runtimes::Jits& jits, uint64_t time);

}  // namespace unspool::stacks
