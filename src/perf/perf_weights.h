#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <random>

#include "perf/counter.h"

namespace unspool::perf {

// Works out how much each sample of one counter stands for in the perf back end; with BPF,
// bpf/ticks.h does that work. Each perf event of the counter is known by its id, and its records
// must come in order of time.
//
// The caller's thread constructs it; the collection thread then calls it under the collector's
// lock.
class PerfWeights {
 public:
  struct Weight {
    uint64_t ticks = 0;  // Zero if the sample is to be dropped.
    uint64_t value = 0;
  };

  PerfWeights(const Counter& counter, uint64_t seed);

  // Returns the period to ask perf for. For the clock it is a little short, by a different amount
  // in each run, so that no loop stays in step with it. weigh() drops the surplus ticks at random.
  uint64_t period() const { return period_; }

  void on_throttle(uint64_t event, uint64_t time) { events_[event].throttled_at = time; }
  void on_unthrottle(uint64_t event, uint64_t time);
  // Takes the total times so far for which the counter was enabled, and for which it really
  // counted. The two differ when counters have to take turns at the PMU's registers.
  void on_times(uint64_t enabled, uint64_t running);

  Weight weigh(uint64_t event, uint64_t time, uint64_t period);

 private:
  struct History {
    uint64_t sampled_at = 0;
    uint64_t interval = 0;  // How long the event's last unthrottled period took.
    uint64_t throttled_at = 0;
    uint64_t idle_time = 0;  // The time spent throttled since the last sample.
  };

  uint64_t clock_period_;  // Zero unless the counter is the clock.
  uint64_t period_;
  std::mt19937_64 random_;
  absl::flat_hash_map<uint64_t, History> events_;
  uint64_t enabled_ = 0;
  uint64_t running_ = 0;
  double scale_ = 1;
};

}  // namespace unspool::perf
