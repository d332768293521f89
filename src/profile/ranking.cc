#include "profile/ranking.h"

#include <algorithm>

namespace unspool::profile {

// Every wait ends in the scheduler and a marker, so it is the own cost of the last frame before
// those. Time spent waiting for a lock is that lock's own.
LocationId charged_location(const Profile& profile, StackId stack) {
  std::span<const LocationId> own = parts_of(profile, stack).own;
  if (own.empty()) own = profile.stacks[stack];
  if (profile.locations[own.front()].kind != FrameKind::marker) return own.front();
  if (marker_name(profile, own.front()).starts_with(kLockPrefix)) return own.front();
  const auto user_code = std::ranges::find_if(own, [&](LocationId at) {
    const FrameKind kind = profile.locations[at].kind;
    return kind != FrameKind::marker && kind != FrameKind::kernel;
  });
  return user_code != own.end() ? *user_code : own.front();
}

std::span<const FrameId> Charger::frames_of(FrameId process, StackId stack, Measure measure) {
  const auto locations = profile_.stacks[stack];
  if (measure == Measure::self && !locations.empty()) {
    return path_ = {frames_.of_location(charged_location(profile_, stack)).back()};
  }
  // A process is not a function, but it is all that is known of a sample without frames.
  frames_.expand(locations.empty() ? process : kNoFrame, locations, path_);
  ++calls_;
  std::erase_if(
      path_, [&](FrameId frame) { return std::exchange(last_seen_in_[frame], calls_) == calls_; });
  return path_;
}

std::vector<Cost> rank_frames(const Profile& profile, const FrameTable& frames, EventId event) {
  return rank_frames(profile, frames, weigh_stacks(profile, frames, event));
}

std::vector<Cost> rank_frames(const Profile& profile, const FrameTable& frames,
                              std::span<const WeightedStack> stacks) {
  std::vector<Cost> costs(frames.size());
  Charger charger(profile, frames);
  for (const auto& [process, stack, value] : stacks) {
    const auto state = static_cast<size_t>(state_of(profile, stack));
    for (const FrameId frame : charger.frames_of(process, stack, Measure::self)) {
      costs[frame].self += value;
      costs[frame].self_by_state[state] += value;
    }
    for (const FrameId frame : charger.frames_of(process, stack, Measure::total)) {
      costs[frame].total += value;
      costs[frame].total_by_state[state] += value;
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

bool has_waits(std::span<const Cost> costs) {
  return std::ranges::any_of(costs, [](const Cost& cost) {
    return cost.self != cost.self_by_state[static_cast<size_t>(ThreadState::running)];
  });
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
