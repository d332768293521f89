#pragma once

#include "bpf/abi.h"
#include "unwind/frame_rules.h"

namespace unspool::unwind {

// The eight-byte rule that has the same effect in the kernel's walk, or RULE_NONE if none has.
abi::rule compact(const FrameRules& rules, Architecture architecture);

}  // namespace unspool::unwind
