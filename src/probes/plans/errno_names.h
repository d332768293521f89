#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace unspool::probes {

constexpr int64_t kMaxErrno = 4095;

// Returns "ENOENT" for 2, or an empty string if the number has no name. The kernel's internal
// numbers are included, because probes see them.
std::string_view errno_name(int64_t number);
std::optional<int64_t> errno_number(std::string_view name);

}  // namespace unspool::probes
