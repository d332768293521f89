#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.h"

namespace unspool::probes {

struct KernelFunction {
  std::string symbol;
  std::string module;
  RuntimeAddress address;   // Zero if the kernel hides it.
  std::string_view danger;  // Why the function must not be probed; empty if it may be.
};

// Returns the functions in the text of /proc/kallsyms, in the same order. Symbols at which no call
// begins, such as cold parts, are left out.
std::vector<KernelFunction> parse_kernel_functions(std::string_view kallsyms);

// Returns the address of the one variable of this name in the text of /proc/kallsyms. Variables
// that each CPU has a copy of are left out.
std::optional<RuntimeAddress> find_kernel_variable(std::string_view kallsyms,
                                                   std::string_view name);

// Returns why a function of this name must not be probed, or an empty string if the name is safe.
std::string_view danger_by_name(std::string_view symbol);

}  // namespace unspool::probes
