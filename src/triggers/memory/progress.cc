#include "triggers/memory/progress.h"

#include <algorithm>
#include <cmath>

namespace unspool::triggers {

// One metered time may have only a few ticks of own work, and their count is a divisor, so a low
// one would multiply a whole rest. The count is therefore pooled with the latest times', for as
// long as chance explains the difference.
void Progress::pool(double hits, double own_ticks) {
  constexpr double kKept = 0.9;
  const double expected = pooled_hits_ != 0 ? hits * pooled_own_ticks_ / pooled_hits_ : 0;
  const bool is_alike = hits != 0 && std::abs(own_ticks - expected) <= 3 * std::sqrt(expected + 1);
  const double kept = is_alike && pooled_hits_ != 0 ? kKept : 0;
  pooled_hits_ = (kept * pooled_hits_) + hits;
  pooled_own_ticks_ = (kept * pooled_own_ticks_) + own_ticks;
}

void Progress::add(const abi::breakpoint_budget& counts, uint64_t tick_period) {
  const double before = rate();
  if (const uint64_t trapped = counts.ticks - counts.own_ticks; trapped >= 10 && counts.hits > 0) {
    hit_cost_ = trapped * tick_period / counts.hits;
  }
  hits_ = static_cast<double>(counts.hits);
  pool(hits_, static_cast<double>(counts.own_ticks));
  // With one added to the count, its reciprocal has no bias.
  own_ticks_ = (pooled_own_ticks_ + 1) * (hits_ != 0 ? hits_ / pooled_hits_ : 1);
  own_ns_ = own_ticks_ * static_cast<double>(tick_period);
  // How far this time may be from typical shows in its few ticks, or in how it differs from the
  // last.
  const double change = before != 0 && hits_ != 0 ? (before / rate()) - 1 : 0;
  relative_variance_ = std::max(1 / std::max(own_ticks_, 1.0), change * change / 2);
}

// Returns the time that the process loses after traps, for each unit of work that it gets done. The
// timer's ticks cost about as much as traps do, and all of that looks like the process's own work.
double Progress::coldness() const {
  constexpr double kColdPartOfHit = 1.0 / 15;
  return static_cast<double>(hit_cost_) * ((kColdPartOfHit * hits_) + own_ticks_) / own_ns_;
}

// Returns the hits that the process would make in a nanosecond of CPU time, were they free.
double Progress::rate() const { return is_known() ? (1 + coldness()) * hits_ / own_ns_ : 0; }

bool Progress::is_drowned_out() const { return is_known() && coldness() > 0.5; }

Unseen Progress::unseen_in(uint64_t cpu_ns) const {
  const double slowdown = 1 + coldness();
  return {slowdown * static_cast<double>(cpu_ns) / own_ns_, relative_variance_,
          coldness() / slowdown};
}

}  // namespace unspool::triggers
