#pragma once

#include <string>

#include "bpf/abi.h"
#include "unwind/frame_rules.h"

namespace unspool::unwind {

// "cfa=rsp+24 ra=[cfa-8] rbp=[cfa-16]", for `inspect --unwind`.
std::string describe(abi::rule rule, Architecture architecture);

}  // namespace unspool::unwind
