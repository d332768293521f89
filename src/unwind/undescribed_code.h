#pragma once

#include <optional>

#include "unwind/frame_rules.h"
#include "unwind/machine.h"

namespace unspool::unwind {

// Deduces the rules for a frame in a file's code that no unwind information describes: start-up
// stubs, lazy PLT entries, assembly, and code built with frame pointers only. A return address is
// believed only if it follows a call that could have led here. When in doubt, this returns nothing
// rather than skip a frame.
std::optional<FrameRules> deduce_rules(const MappedCode& code, const Registers& registers,
                                       Machine& machine);

}  // namespace unspool::unwind
