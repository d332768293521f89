#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace unspool::probes {

struct SystemCall {
  std::string_view name;
  uint32_t number = 0;
};

// Returns this architecture's system calls, sorted by name.
std::vector<SystemCall> system_call_table();

// Returns the name that the kernel's tracepoints use for a system call: "newfstat" for "fstat".
std::string_view system_call_handler(std::string_view name);

// Whether the system call ever returns to its caller.
bool system_call_returns(std::string_view name);

}  // namespace unspool::probes
