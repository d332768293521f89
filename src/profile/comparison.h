#pragma once

#include <vector>

#include "profile/frames.h"

namespace unspool::profile {

// One event from each of two profiles, as the two events of a third.
struct Comparison {
  static constexpr EventId kBefore = 0;
  static constexpr EventId kAfter = 1;

  Comparison(Profile before, EventId before_event, Profile after, EventId after_event);

  Profile profile;
};

// Shares are percentages of each profile's own total, so that runs of any length compare.
struct Change {
  FrameId frame = 0;
  double before = 0;
  double after = 0;
  // Chance alone leaves a change smaller than this 19 times in 20.
  double noise = 0;

  double growth() const { return after - before; }
  bool is_beyond_noise() const;
};

enum class Measure : uint8_t { self, total };

// Every frame that has a cost on either side, largest change first.
std::vector<Change> rank_changes(const Comparison& comparison, const FrameTable& frames,
                                 Measure measure);

// How many independent draws the event's total is worth.
double effective_samples(const Profile& profile, EventId event);

}  // namespace unspool::profile
