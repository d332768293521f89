#pragma once

#include <string>

#include "bpf/abi.h"
#include "unwind/frame_rules.h"

namespace unspool::unwind {

// Formats a rule for `inspect --unwind`, as in "cfa=rsp+24 ra=[cfa-8] rbp=[cfa-16]".
std::string describe(abi::rule rule, Architecture architecture);

}  // namespace unspool::unwind
