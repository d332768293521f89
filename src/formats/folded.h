#pragma once

#include "formats/byte_sink.h"
#include "unspool/profile.h"

namespace unspool::formats {

// Sorted lines of "process;root;...;leaf WEIGHT". Times are written as microseconds.
void write_folded(const profile::Profile& profile, profile::EventId shown, const ByteSink& sink);

}  // namespace unspool::formats
