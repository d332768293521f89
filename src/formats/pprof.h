#pragma once

#include "formats/byte_sink.h"
#include "unspool/profile.h"

namespace unspool::formats {

// Gzipped pprof that keeps everything in the profile; `shown` is its default sample type.
void write_pprof(const profile::Profile& profile, profile::EventId shown, const ByteSink& sink);

// The same for a profile of one event, and with a period even if the event has none. Without one,
// Parca fails to list any of its profile types.
void write_pprof_for_server(const profile::Profile& profile, const ByteSink& sink);

}  // namespace unspool::formats
