#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/address.h"

namespace unspool::probes {

struct KernelFunction {
  std::string symbol;
  std::string module;
  RuntimeAddress address;   // Zero if the kernel hides it.
  std::string_view danger;  // Why it must not be probed; empty if it may be.
};

// The functions in /proc/kallsyms that calls can begin at, in its order.
std::vector<KernelFunction> parse_kernel_functions(std::string_view kallsyms);

// Why a function of this name must not be probed; empty if the name is no reason.
std::string_view danger_by_name(std::string_view symbol);

}  // namespace unspool::probes
