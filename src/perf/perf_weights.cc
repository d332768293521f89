#include "perf/perf_weights.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "bpf/ticks.h"

namespace unspool::perf {

PerfWeights::PerfWeights(const Counter& counter, uint64_t seed)
    : clock_period_(counter.is_clock() ? counter.period : 0),
      period_(counter.period),
      random_(seed) {
  // Against a loop of the nominal period, each tick drifts by about one part in 16.6, a number that
  // is far from any simple fraction.
  const double shortening = 1 / std::uniform_real_distribution(16.61, 16.63)(random_);
  if (clock_period_ != 0) period_ = std::llround(static_cast<double>(period_) * (1 - shortening));
}

void PerfWeights::on_unthrottle(uint64_t event, uint64_t time) {
  History& history = events_[event];
  const uint64_t since = std::exchange(history.throttled_at, 0);
  // A sleeping thread's event stays throttled until the thread wakes. That sleep missed no samples,
  // so the time is capped.
  if (since != 0) history.idle_time += std::min<uint64_t>(time - since, abi::LONGEST_THROTTLING_NS);
}

void PerfWeights::on_times(uint64_t enabled, uint64_t running) {
  if (running == running_) return;
  // The totals fall when a CPU comes back online and its events are opened anew.
  if (running > running_ && enabled >= enabled_) {
    scale_ = static_cast<double>(enabled - enabled_) / static_cast<double>(running - running_);
  }
  // The totals are read one event at a time, so they differ slightly even if no turns were taken.
  if (scale_ < 1.01) scale_ = 1;
  enabled_ = enabled;
  running_ = running;
}

PerfWeights::Weight PerfWeights::weigh(uint64_t event, uint64_t time, uint64_t period) {
  History& history = events_[event];
  const uint64_t idle_time = std::exchange(history.idle_time, 0);
  if (idle_time == 0 && history.sampled_at != 0) history.interval = time - history.sampled_at;
  history.sampled_at = time;
  const uint64_t interval = clock_period_ != 0 ? period : history.interval;
  const double missed =
      interval != 0 ? static_cast<double>(idle_time) / static_cast<double>(interval) : 0;
  const double events = static_cast<double>(period) * (1 + missed) * scale_;

  if (clock_period_ == 0) {
    return {static_cast<uint64_t>(std::llround((1 + missed) * scale_)),
            static_cast<uint64_t>(std::llround(events))};
  }
  // Rounding up with a chance equal to the fraction keeps the expected total exact.
  const auto ticks = static_cast<uint64_t>((events / static_cast<double>(clock_period_)) +
                                           std::uniform_real_distribution(0.0, 1.0)(random_));
  return {ticks, ticks * clock_period_};
}

}  // namespace unspool::perf
