#pragma once

#include <span>

#include "formats/perfetto_trace.h"
#include "formats/tracks.h"

namespace unspool::formats {

// Adds each wait of `tracks` as a slice on its thread, and each wake-up as a flow from the waker.
// The profile's start is at `start_ns` on the trace's clock.
void write_waits(PerfettoTrace& trace, uint64_t start_ns, const profile::Profile& profile,
                 std::span<const Track> tracks);

}  // namespace unspool::formats
