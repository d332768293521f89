#include "profile/ranking.h"

#include <algorithm>

namespace unspool::profile {
namespace {

// Every wait ends in the scheduler and a marker, so it is the own cost of the last frame before
// those.
FrameId charged_frame(std::span<const FrameId> path, const FrameTable& frames) {
  if (frames[path.back()].kind == FrameKind::marker) {
    for (size_t i = path.size(); i-- > 0;) {
      const FrameKind kind = frames[path[i]].kind;
      if (kind != FrameKind::marker && kind != FrameKind::kernel) return path[i];
    }
  }
  return path.back();
}

}  // namespace

std::vector<Cost> rank_frames(const Profile& profile, const FrameTable& frames, EventId event) {
  return rank_frames(profile, frames, weigh_stacks(profile, frames, event));
}

std::vector<Cost> rank_frames(const Profile& profile, const FrameTable& frames,
                              std::span<const WeightedStack> stacks) {
  std::vector<Cost> costs(frames.size());
  std::vector<const WeightedStack*> last_seen_in(frames.size());
  std::vector<FrameId> path;
  for (const WeightedStack& stack : stacks) {
    // A process is not a function, but it is all that is known of a sample without frames.
    const auto locations = profile.stacks[stack.stack];
    frames.expand(locations.empty() ? stack.process : kNoFrame, locations, path);
    if (path.empty()) continue;
    costs[charged_frame(path, frames)].self += stack.value;
    for (const FrameId frame : path) {
      if (std::exchange(last_seen_in[frame], &stack) != &stack) costs[frame].total += stack.value;
    }
  }
  for (FrameId frame = 0; frame < costs.size(); ++frame) costs[frame].frame = frame;
  std::erase_if(costs, [](const Cost& cost) { return cost.total == 0; });
  std::ranges::sort(costs, [&](const Cost& a, const Cost& b) {
    return std::tie(b.self, b.total, frames[a.frame].name, a.frame) <
           std::tie(a.self, a.total, frames[b.frame].name, b.frame);
  });
  return costs;
}

void sort_by_total(std::vector<Cost>& costs) {
  std::ranges::sort(costs, std::greater(),
                    [](const Cost& cost) { return std::tuple(cost.total, cost.self, cost.frame); });
}

int64_t total_value(const Profile& profile, EventId event) {
  int64_t total = 0;
  for (const Sample& sample : profile.samples) total += sample.event == event ? sample.value : 0;
  return total;
}

}  // namespace unspool::profile
