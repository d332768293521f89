#pragma once

#include <cstdint>
#include <vector>

#include "profile/frames.h"

namespace unspool::profile {

struct Cost {
  FrameId frame = 0;
  int64_t self = 0;   // Of the stacks that end in the frame.
  int64_t total = 0;  // Of the stacks that hold it, each counted once however it recurses.
};

// Whose own cost a stack is.
enum class Charge : uint8_t {
  innermost,
  // Every wait ends in the scheduler and a marker, so charge it to the last frame before those.
  waiter,
};

// The frames that have a cost in `event`, by self and then total, highest first.
std::vector<Cost> rank_frames(const Profile& profile, const FrameTable& frames, EventId event,
                              Charge charge = Charge::innermost);
std::vector<Cost> rank_frames(const Profile& profile, const FrameTable& frames,
                              std::span<const WeightedStack> stacks,
                              Charge charge = Charge::innermost);

void sort_by_total(std::vector<Cost>& costs);

int64_t total_value(const Profile& profile, EventId event);

}  // namespace unspool::profile
