#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <random>

#include "perf/counter.h"

namespace unspool::perf {

// Says how much each of one counter's samples stands for, when perf takes them. With BPF, that is
// the work of bpf/ticks.h. An event is known by its id, and its records come in order of time.
class PerfWeights {
 public:
  struct Weight {
    uint64_t ticks = 0;  // Zero if the sample is to be dropped.
    uint64_t value = 0;
  };

  PerfWeights(const Counter& counter, uint64_t seed);

  // The period to ask perf for. The clock's is a little short, by a different amount in each run,
  // so that no loop stays in step with it. The surplus ticks are dropped at random.
  uint64_t period() const { return period_; }

  void on_throttle(uint64_t event, uint64_t time) { events_[event].throttled_at = time; }
  void on_unthrottle(uint64_t event, uint64_t time);
  // The totals so far of the time for which the counter was wanted, and for which it counted. They
  // differ when it has to take turns at the PMU's registers.
  void on_times(uint64_t enabled, uint64_t running);

  Weight weigh(uint64_t event, uint64_t time, uint64_t period);

 private:
  struct History {
    uint64_t sampled_at = 0;
    uint64_t interval = 0;  // How long its last unthrottled period took.
    uint64_t throttled_at = 0;
    uint64_t idle_time = 0;  // For which it has been throttled since its last sample.
  };

  uint64_t clock_period_;  // Zero for other counters.
  uint64_t period_;
  std::mt19937_64 random_;
  absl::flat_hash_map<uint64_t, History> events_;
  uint64_t enabled_ = 0;
  uint64_t running_ = 0;
  double scale_ = 1;
};

}  // namespace unspool::perf
