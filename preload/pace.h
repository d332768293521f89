#pragma once

#include <algorithm>
#include <cstdint>

namespace unspool::preload {

constexpr uint64_t kFinestInterval = 4 << 10;
constexpr uint64_t kUsualInterval = 512 << 10;
constexpr uint64_t kCoarsestInterval = 16 << 20;

// What the process has sampled so far.
struct SampleCounts {
  uint64_t taken = 0;
  uint64_t live = 0;
};

// Returns the interval to use after a sample that took `cost`, and that came `elapsed` after the
// previous one. Samples are to take under 1% of a thread's time. But past kUsualInterval the totals
// of a short run become rough, so the interval grows further only to stay under a tenth, and only
// once the process has enough samples to show something.
constexpr uint64_t paced_interval(uint64_t interval, uint64_t cost, uint64_t elapsed,
                                  SampleCounts samples) {
  constexpr uint64_t kEnoughSamples = 512;
  const uint64_t longer = interval + (interval / 4);
  const uint64_t shorter = interval - (interval / 5);
  if (elapsed < 12 * cost && samples.taken >= kEnoughSamples) {
    return std::min(longer, kCoarsestInterval);
  }
  if (interval > kUsualInterval) return std::max(shorter, kUsualInterval);
  // A large heap that grew slowly needs no finer samples than one that grew fast.
  const uint64_t finest = std::min(kFinestInterval * (1 + (samples.live / 1024)), kUsualInterval);
  return std::clamp(elapsed < 128 * cost ? longer : shorter, finest, kUsualInterval);
}

}  // namespace unspool::preload
