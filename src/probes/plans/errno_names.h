#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace unspool::probes {

constexpr int64_t kMaxErrno = 4095;

// "ENOENT" for 2. Knows the kernel's own numbers too, which probes see. Empty if there is no name.
std::string_view errno_name(int64_t number);
std::optional<int64_t> errno_number(std::string_view name);

}  // namespace unspool::probes
