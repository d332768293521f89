#pragma once

// A function is known by its name and the file that defines it.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "unspool/profile.h"

namespace unspool::profile {

// Without "." or "..".
std::string normal_path(const std::string& path);

// The file that defines the function, without "." or ".." in its path; empty if it is unknown.
std::string home_of(const Function& function);

// How many components two paths have in common at their ends.
size_t common_ending(std::string_view path, std::string_view other);

// The shortest ending of `path` that tells it from each of `namesakes` that is another path.
std::string_view telling_ending(std::string_view path, std::span<const std::string_view> namesakes);

}  // namespace unspool::profile
