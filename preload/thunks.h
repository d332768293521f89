#pragma once

#include <cstdint>

#include "preload/next.h"

namespace unspool::preload {

// Returns the address of a function that samples each call and passes it on to `function`, or zero
// if we have none left. `cookie` (bpf/memory_abi.h) says what the function does with its arguments.
uintptr_t make_thunk(uintptr_t function, uint32_t cookie);

// Returns what make_thunk() gave for the function, or zero.
uintptr_t find_thunk(uintptr_t function);

}  // namespace unspool::preload
