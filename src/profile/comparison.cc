#include "profile/comparison.h"

#include <algorithm>
#include <cmath>

#include "profile/builder.h"
#include "profile/ranking.h"

namespace unspool::profile {
namespace {

void merge_as(Builder& builder, Profile profile, EventId event, const char* name) {
  std::erase_if(profile.samples, [&](const Sample& sample) { return sample.event != event; });
  for (Sample& sample : profile.samples) {
    sample.event = 0;
    sample.time_ns = Sample::kNoTime;
  }
  profile.events = {Event{name, profile.events[event].unit, profile.events[event].period_ns}};
  builder.merge(profile);
}

}  // namespace

Comparison::Comparison(Profile before, EventId before_event, Profile after, EventId after_event) {
  Builder builder;
  merge_as(builder, std::move(before), before_event, "before");
  merge_as(builder, std::move(after), after_event, "after");
  profile = std::move(builder.profile());
  profile.start_epoch_ns = profile.duration_ns = 0;
}

bool Change::is_beyond_noise() const { return std::abs(growth()) > noise; }

double effective_samples(const Profile& profile, EventId event) {
  double sum = 0;
  double squares = 0;
  for (const Sample& sample : profile.samples) {
    if (sample.event != event) continue;
    const auto value = static_cast<double>(sample.value);
    sum += value;
    squares += value * value;
  }
  const Unit unit = profile.events[event].unit;
  if (unit == Unit::samples || unit == Unit::events || sum == 0) return sum;
  return sum * sum / squares;  // Kish: a few heavy samples are worth few draws.
}

std::vector<Change> rank_changes(const Comparison& comparison, const FrameTable& frames,
                                 Measure measure) {
  const Profile& profile = comparison.profile;
  std::vector<Change> changes(frames.size());
  for (const EventId side : {Comparison::kBefore, Comparison::kAfter}) {
    const auto whole = static_cast<double>(total_value(profile, side));
    for (const Cost& cost : rank_frames(profile, frames, side)) {
      Change& change = changes[cost.frame];
      change.frame = cost.frame;
      (side == Comparison::kBefore ? change.before : change.after) =
          100 * static_cast<double>(measure == Measure::self ? cost.self : cost.total) / whole;
    }
  }
  std::erase_if(changes, [](const Change& change) { return change.before + change.after == 0; });

  // The pooled test of two proportions.
  constexpr double kDeviations = 1.96;
  const double draws_before = std::max(1.0, effective_samples(profile, Comparison::kBefore));
  const double draws_after = std::max(1.0, effective_samples(profile, Comparison::kAfter));
  for (Change& change : changes) {
    const double pooled = ((change.before * draws_before) + (change.after * draws_after)) /
                          (draws_before + draws_after);
    change.noise = kDeviations * std::sqrt(std::max(0.0, pooled * (100 - pooled)) *
                                           ((1 / draws_before) + (1 / draws_after)));
  }
  std::ranges::sort(changes, [&](const Change& a, const Change& b) {
    return std::forward_as_tuple(std::abs(b.growth()), b.after, frames[a.frame].name) <
           std::forward_as_tuple(std::abs(a.growth()), a.after, frames[b.frame].name);
  });
  return changes;
}

}  // namespace unspool::profile
