#pragma once

#include <cstddef>
#include <string>

#include "profile/profile.h"

namespace unspool::formats {

// The few lines that end a recording: a heading, then the functions with the most cost of their
// own. Empty if the event has no samples.
std::string hottest_functions(const profile::Profile& profile, profile::EventId event,
                              size_t rows = 10);

}  // namespace unspool::formats
