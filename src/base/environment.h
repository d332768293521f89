#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace unspool {

// NAME=VALUE entries.
using Environment = std::vector<std::string>;

Environment own_environment();

// From the text of /proc/PID/environ, which may hold anything. Empty text is one empty entry.
Environment parse_environment(std::string_view text);

std::optional<std::string> find_variable(const Environment& environment, std::string_view name);

// The value of the first of our own environment's variables that is set and not empty.
std::string first_in_environment(std::initializer_list<const char*> names,
                                 std::string otherwise = {});

}  // namespace unspool
