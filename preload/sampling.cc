#include "preload/sampling.h"

#include "preload/pace.h"

namespace unspool::preload {
namespace {

// A new thread starts from the interval that another last chose. Were it to start from the finest,
// a server with a thread for each request would never slow its sampling down.
constinit std::atomic<uint64_t> latest_interval = kFinestInterval;
constinit std::atomic<uint64_t> samples_taken = 0;

}  // namespace

constinit thread_local Thread this_thread{};
constinit AddressSet sampled_blocks;

uint64_t weigh_slowly(uint64_t size) {
  // No allocator grants such a size, and it can get here even from within unsampled().
  if (size > INT64_MAX / 2) return 0;
  if (this_thread.interval == 0) {
    this_thread.interval = next.fixed_interval != 0 ? next.fixed_interval : latest_interval.load();
    this_thread.picker.random = this_thread.sampled_at = ticks();
  }
  return this_thread.picker.weigh(size, this_thread.interval);
}

void keep_pace(uint64_t began) {
  const uint64_t now = ticks();
  const uint64_t elapsed = now - this_thread.sampled_at;
  this_thread.sampled_at = now;
  this_thread.picker.random ^= now;  // The children of one fork must not all pick alike.
  if (next.fixed_interval != 0) return;
  this_thread.interval = paced_interval(this_thread.interval, now - began, elapsed,
                                        {++samples_taken, sampled_blocks.size()});
  latest_interval.store(this_thread.interval, std::memory_order_relaxed);
}

}  // namespace unspool::preload
