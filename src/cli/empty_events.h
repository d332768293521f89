#pragma once

#include <string>

#include "unspool/profiler.h"

namespace unspool::cli {

// A line for each event that has no samples, which says what would have given it some.
std::string explain_empty_events(const profile::Profile& profile, const Settings& settings);

}  // namespace unspool::cli
