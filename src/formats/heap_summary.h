#pragma once

#include <string>

#include "unspool/profile.h"

namespace unspool::formats {

// A few lines on the memory events as a whole: their totals and errors, where they came from, and
// how much of the growth in resident memory they explain. Empty for a profile that has none.
std::string describe_heap(const profile::Profile& profile);

}  // namespace unspool::formats
