#pragma once

// How every view words the same things.

#include <cstdint>
#include <string>
#include <string_view>

#include "profile/profile.h"

namespace unspool::formats {

// "1,234", "1.25 ms" or "3.5 MiB".
std::string format_value(int64_t value, profile::Unit unit);

// The same, with a noun after a bare count: "1,234 samples".
std::string format_amount(int64_t value, profile::Unit unit);

// Zero if `whole` is.
double percent(int64_t part, int64_t whole);

// "99.8% whole stacks, 3 truncated, 1 lost"; empty for another tool's profile.
std::string describe_quality(const profile::Quality& quality);

// Safe as the text or a quoted attribute of HTML or XML.
std::string escape_markup(std::string_view text);

}  // namespace unspool::formats
