#pragma once

#include <vector>

#include "unspool/options.h"
#include "unwind/ending.h"
#include "unwind/machine.h"

namespace unspool::unwind {

using Method = UnwindMethod;

// The user-space walk, with all of DWARF's rules. Appends the lookup address of the frame that
// `registers` describe, and then of each caller, until `frames` holds abi::MAX_USER_FRAMES.
Ending walk(Registers registers, Machine& machine, Method method,
            std::vector<RuntimeAddress>& frames);

}  // namespace unspool::unwind
