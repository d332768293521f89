#pragma once

#include <span>
#include <string>

#include "unspool/profile.h"

namespace unspool::formats {

// Gives a profile that was read from perf the events that `record` would have, so that the two can
// be merged and compared. Until then a sample's event is an index into perf's `names`, and its
// value is its period. Events without samples are dropped, unless none has any.
void adopt_perf_events(profile::Profile& profile, std::span<const std::string> names);

}  // namespace unspool::formats
