#include "triggers/memory/progress.h"

#include <algorithm>
#include <utility>

namespace unspool::triggers {

void Progress::add(const abi::breakpoint_budget& counts, uint64_t tick_period) {
  const auto hits = static_cast<double>(counts.hits);
  const auto ticks = static_cast<double>(counts.ticks);
  const auto own_ticks = static_cast<double>(counts.own_ticks);
  const auto period = static_cast<double>(tick_period);
  // The result is a divisor. With one added to each count, its reciprocal has no bias.
  own_ns_ = std::max(ticks, 1.0) * period * (own_ticks + 1) / (ticks + 1);
  if (const uint64_t trapped = counts.ticks - counts.own_ticks; trapped >= 10 && counts.hits > 0) {
    hit_cost_ = trapped * tick_period / counts.hits;
  }
  // How far this time may be from typical shows in its few ticks, or in how it differs from the
  // last.
  const double before = std::exchange(rate_, hits / own_ns_);
  const double change = before != 0 ? 2 * (rate_ - before) / (rate_ + before) : 0;
  relative_variance_ = std::max(1 / (own_ticks + 1), change * change / 2);

  constexpr double kKept = 0.9;
  recent_hits_ = (kKept * recent_hits_) + hits;
  recent_own_ns_ = (kKept * recent_own_ns_) + own_ns_;
  recent_own_ticks_ = (kKept * recent_own_ticks_) + own_ticks;
}

// Returns the time that the process loses after traps, for each unit of work that it gets done. The
// timer's ticks cost about as much as traps do, and all of that looks like the process's own work.
double Progress::coldness() const {
  constexpr double kColdPartOfHit = 1.0 / 15;
  return static_cast<double>(hit_cost_) * ((kColdPartOfHit * recent_hits_) + recent_own_ticks_) /
         recent_own_ns_;
}

bool Progress::is_drowned_out() const { return is_known() && coldness() > 0.5; }

Unseen Progress::unseen_in(uint64_t cpu_ns) const {
  const double slowdown = 1 + coldness();
  return {slowdown * static_cast<double>(cpu_ns) / own_ns_, relative_variance_,
          coldness() / slowdown};
}

}  // namespace unspool::triggers
