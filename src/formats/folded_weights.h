#pragma once

// The numbers that end the lines of folded text.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace unspool::formats {

using Weight = long double;  // Holds every int64_t exactly.

// Takes the number off the end of `line`, if it has one after a gap.
std::optional<Weight> take_weight(std::string_view& line);

// A profile's values are whole and their sum has a limit. Returns the power of ten by which to
// multiply the weights so that they keep their shares within both.
int32_t decimals_for(std::span<const Weight> weights);

}  // namespace unspool::formats
