#pragma once

#include "bpf/abi.h"
#include "unwind/frame_rules.h"

namespace unspool::unwind {

// Returns the eight-byte rule that has the same effect as `rules` in the kernel's walk. Its kind is
// RULE_NONE if eight bytes can't express them.
abi::rule compact(const FrameRules& rules, Architecture architecture);

}  // namespace unspool::unwind
