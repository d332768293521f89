#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "profile/frames.h"
#include "profile/markers.h"

namespace unspool::profile {

// A cost, split by ThreadState.
using ByState = std::array<int64_t, kThreadStates>;

inline int64_t sum_of(const ByState& cost) { return std::reduce(cost.begin(), cost.end()); }

struct Cost {
  FrameId frame = 0;
  int64_t self = 0;   // Of the stacks that end in the frame, or wait in it.
  int64_t total = 0;  // Of the stacks that hold it, each counted once however it recurses.
  ByState self_by_state{};
  ByState total_by_state{};
};

enum class Measure : uint8_t { self, total };

// The location whose innermost frame has the self cost of a stack, which must not be empty.
LocationId charged_location(const Profile& profile, StackId stack);

// Finds the frames that a stack's cost counts for.
class Charger {
 public:
  Charger(const Profile& profile, const FrameTable& frames)
      : profile_(profile), frames_(frames), last_seen_in_(frames.size()) {}

  // Each frame once. The result lasts until the next call.
  std::span<const FrameId> frames_of(FrameId process, StackId stack, Measure measure);

 private:
  const Profile& profile_;
  const FrameTable& frames_;
  std::vector<FrameId> path_;
  std::vector<uint64_t> last_seen_in_;  // By frame: the number of the call.
  uint64_t calls_ = 0;
};

// The frames that have a cost in `event`, by self and then total, highest first.
std::vector<Cost> rank_frames(const Profile& profile, const FrameTable& frames, EventId event);
std::vector<Cost> rank_frames(const Profile& profile, const FrameTable& frames,
                              std::span<const WeightedStack> stacks);

// Whether any of the cost is that of waits.
bool has_waits(std::span<const Cost> costs);

void sort_by_total(std::vector<Cost>& costs);

int64_t total_value(const Profile& profile, EventId event);

}  // namespace unspool::profile
