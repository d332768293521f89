#pragma once

#include <cstdint>
#include <vector>

#include "profile/frames.h"

namespace unspool::profile {

struct Cost {
  FrameId frame = 0;
  int64_t self = 0;   // Of the stacks that end in the frame, or wait in it.
  int64_t total = 0;  // Of the stacks that hold it, each counted once however it recurses.
};

// The frames that have a cost in `event`, by self and then total, highest first.
std::vector<Cost> rank_frames(const Profile& profile, const FrameTable& frames, EventId event);
std::vector<Cost> rank_frames(const Profile& profile, const FrameTable& frames,
                              std::span<const WeightedStack> stacks);

void sort_by_total(std::vector<Cost>& costs);

int64_t total_value(const Profile& profile, EventId event);

}  // namespace unspool::profile
