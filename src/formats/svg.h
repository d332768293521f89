#pragma once

#include "formats/byte_sink.h"
#include "profile/comparison.h"

namespace unspool::formats {

// A flame graph that is a right picture as it stands, and zooms and searches where scripts run.
void write_svg(const profile::Profile& profile, profile::EventId shown, const ByteSink& sink);

// Red where the cost grew, blue where it shrank.
void write_comparison_svg(const profile::Comparison& comparison, const ByteSink& sink);

}  // namespace unspool::formats
