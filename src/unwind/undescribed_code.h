#pragma once

#include <optional>

#include "unwind/frame_rules.h"
#include "unwind/machine.h"

namespace unspool::unwind {

// Rules for a frame in a file's code that nothing describes: start-up stubs, lazy PLT entries,
// assembly, and code built with frame pointers only. A return address is believed only if a call
// precedes it that could have led here, so the answer is none rather than a skipped frame.
std::optional<FrameRules> deduce_rules(const MappedCode& code, const Registers& registers,
                                       Machine& machine);

}  // namespace unspool::unwind
