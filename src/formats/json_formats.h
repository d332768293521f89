#pragma once

#include "formats/byte_sink.h"
#include "unspool/profile.h"

namespace unspool::formats {

void write_speedscope(const profile::Profile& profile, profile::EventId shown,
                      const ByteSink& sink);

// The Firefox Profiler's processed format, version 56, which later versions upgrade.
void write_firefox(const profile::Profile& profile, profile::EventId shown, const ByteSink& sink);

// The tree that d3-flame-graph draws.
void write_d3(const profile::Profile& profile, profile::EventId shown, const ByteSink& sink);

// What Amazon CodeGuru Profiler's agents upload.
void write_codeguru(const profile::Profile& profile, profile::EventId shown, const ByteSink& sink);

}  // namespace unspool::formats
