#pragma once

#include <cstddef>
#include <string>

#include "unspool/profile.h"

namespace unspool::formats {

// The few lines that end a recording: the functions with the most cost of their own, or for memory
// and probes their callers. They fit in `width`. Empty if the event has no samples.
std::string hottest_functions(const profile::Profile& profile, profile::EventId event,
                              size_t width);

}  // namespace unspool::formats
