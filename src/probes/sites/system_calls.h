#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace unspool::probes {

struct SystemCall {
  std::string_view name;
  uint32_t number = 0;
};

// Those of this architecture, by name.
std::vector<SystemCall> system_call_table();

// What the kernel's tracepoints call it: "newfstat" for "fstat".
std::string_view system_call_handler(std::string_view name);

// Whether it ever returns to its caller.
bool system_call_returns(std::string_view name);

}  // namespace unspool::probes
