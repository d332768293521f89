#pragma once

#include <algorithm>
#include <cstdint>

#include "unspool/profile.h"

namespace unspool::profile {

// Nanoseconds since the start of a profile. `to` itself is left out.
struct TimeRange {
  int64_t from = INT64_MIN;
  int64_t to = INT64_MAX;

  // The part of the sample that lies in the range; its value is zero if there is none. The parts in
  // neighbouring ranges add up to the whole.
  Sample clip(Sample sample) const {
    const int64_t start = sample.time_ns;
    if (sample.duration_ns == 0) {
      if (start < from || start >= to) sample.value = 0;
      return sample;
    }
    const int64_t first = std::clamp(from, start, start + sample.duration_ns);
    const int64_t last = std::clamp(to, first, start + sample.duration_ns);
    const auto value_until = [&](int64_t time) {
      const __int128_t product = __int128_t{sample.value} * (time - start);
      return static_cast<int64_t>((product + (sample.duration_ns / 2)) / sample.duration_ns);
    };
    sample.value = value_until(last) - value_until(first);
    sample.time_ns = first;
    sample.duration_ns = last - first;
    return sample;
  }
};

}  // namespace unspool::profile
