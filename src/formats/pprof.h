#pragma once

#include "formats/sink.h"
#include "unspool/profile.h"

namespace unspool::formats {

// Gzipped pprof that keeps everything in the profile; `shown` is its default sample type.
void write_pprof(const profile::Profile& profile, profile::EventId shown, const Sink& sink);

}  // namespace unspool::formats
