#pragma once

// How whole the stacks are in the part of a recording that is on view.

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "profile/frames.h"

namespace unspool::profile {

// Some of one event's cost, and how much of that lacks its whole stack.
struct Wholeness {
  Wholeness() = default;
  Wholeness(const Profile& profile, std::span<const WeightedStack> stacks);
  Wholeness(const Profile& profile, EventId event);

  // From 0 to 1. Lost samples count against it, in the proportion that the recording has them.
  double whole_share() const;

  bool is_known = false;  // Other tools don't say whether their stacks are whole.
  int64_t total = 0;
  int64_t truncated = 0;
  uint64_t taken = 0;
  uint64_t lost = 0;
};

// How many of a profile's samples have each kind of stack that Quality counts.
struct StackCensus {
  explicit StackCensus(const Profile& profile);

  uint64_t complete = 0;
  uint64_t no_user_stack = 0;
  std::map<std::string, uint64_t, std::less<>> truncated;  // By marker.
};

// The counts for `part` of a profile. An entry may be the sum of many samples, so each count
// shrinks as its entries did, which is exact for the clock's ticks.
Quality narrowed(const Quality& quality, const StackCensus& whole, const StackCensus& part);

}  // namespace unspool::profile
