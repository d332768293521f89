#pragma once

#include <cstdint>
#include <vector>

#include "unspool/profile.h"

namespace unspool::formats {

// One thread's samples of one event, for formats that lay them out in time.
struct Track {
  profile::ThreadId thread = 0;
  int64_t total = 0;
  std::vector<profile::Sample> samples;  // In time order.
};

// Heaviest first. Samples without a time are given one: end to end, each as long as it weighs.
std::vector<Track> tracks_of(const profile::Profile& profile, profile::EventId event);

// How long one unit of the event's value lasts; a millisecond if it is not a time.
double nanoseconds_per_unit(const profile::Event& event);

}  // namespace unspool::formats
