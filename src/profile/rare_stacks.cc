#include "profile/rare_stacks.h"

#include <algorithm>
#include <numeric>

#include "profile/markers.h"
#include "profile/subset.h"

namespace unspool::profile {
namespace {

// The stacks that samples have, heaviest first.
std::vector<StackId> rank_stacks(const Profile& profile) {
  const std::vector<double> weights = weights_by(profile, &Sample::stack, profile.stacks.size());
  std::vector<StackId> ranked;
  for (StackId id = 0; id < weights.size(); ++id) {
    if (weights[id] > 0) ranked.push_back(id);
  }
  std::ranges::stable_sort(ranked, std::greater(), [&](StackId id) { return weights[id]; });
  return ranked;
}

// By stack: with how many pairs of a thread and an event it occurs.
std::vector<uint32_t> count_uses(const Profile& profile) {
  std::vector<std::tuple<StackId, ThreadId, EventId>> uses;
  uses.reserve(profile.samples.size());
  for (const Sample& sample : profile.samples) {
    uses.emplace_back(sample.stack, sample.thread, sample.event);
  }
  std::ranges::sort(uses);
  std::vector<uint32_t> counts(profile.stacks.size());
  for (size_t i = 0; i < uses.size(); ++i) {
    if (i == 0 || uses[i] != uses[i - 1]) ++counts[std::get<0>(uses[i])];
  }
  return counts;
}

// The stacks to shorten: none if all fit, and otherwise all but the heaviest that fill half.
std::vector<StackId> find_rare_stacks(const Profile& profile, const Quotas& quotas) {
  const std::vector<StackId> ranked = rank_stacks(profile);
  const std::vector<uint32_t> uses = count_uses(profile);
  Footprint footprint;
  ptrdiff_t common = 0;
  for (const StackId id : ranked) {
    footprint.add(profile, id, uses[id]);
    const double share = footprint.share_of(quotas);
    if (share > 1) return {ranked.begin() + common, ranked.end()};
    if (share <= 0.5) ++common;
  }
  return {};
}

class Shortener {
 public:
  Shortener(Profile& profile, bool keeps_own) : profile_(profile), keeps_own_(keeps_own) {
    for (; marker_ < profile.locations.size(); ++marker_) {
      if (marker_name(profile, marker_) == kRareCallers) return;
    }
    const auto function = static_cast<FunctionId>(profile.functions.size());
    profile.functions.push_back({.name = std::string(kRareCallers)});
    profile.locations.push_back({.kind = FrameKind::marker, .lines = {{function}}});
  }

  // Keeps the outer two thirds of the callers.
  StackId shortened(StackId id) {
    const std::span<const LocationId> stack = profile_.stacks[id];
    // The markers at either end say why a stack is cut, which group it is in, or how it waited.
    const auto is_kept = [&](LocationId at) {
      return at != marker_ && kind_of(at) == FrameKind::marker;
    };
    const auto roots = std::find_if_not(stack.rbegin(), stack.rend(), is_kept).base();
    const auto code = std::find_if_not(stack.begin(), roots, is_kept);
    if (roots - code < (keeps_own_ ? 2 : 1) || *code == marker_) return id;
    const auto own = own_frame(code, roots, code != stack.begin());
    const auto callers = own + (own + 1 != roots && own[1] == marker_ ? 2 : 1);

    frames_.assign(stack.begin(), code);
    if (keeps_own_) frames_.push_back(*own);
    frames_.push_back(marker_);
    frames_.insert(frames_.end(), roots - ((roots - callers) * 2 / 3), stack.end());
    return profile_.stacks.intern(frames_);
  }

 private:
  using Position = std::span<const LocationId>::iterator;

  FrameKind kind_of(LocationId id) const { return profile_.locations[id].kind; }

  // The frame whose own cost a stack is: the innermost, or for a wait the innermost of the user's.
  Position own_frame(Position first, Position last, bool is_wait) const {
    const auto user =
        std::find_if(first, last, [&](LocationId at) { return kind_of(at) != FrameKind::kernel; });
    return is_wait && user != last && *user != marker_ ? user : first;
  }

  Profile& profile_;
  bool keeps_own_;
  LocationId marker_ = 0;
  std::vector<LocationId> frames_;
};

// Returns whether any stack changed.
bool shorten_once(Profile& profile, const Quotas& quotas, bool keeps_own) {
  const std::vector<StackId> rare = find_rare_stacks(profile, quotas);
  if (rare.empty()) return false;
  std::vector<StackId> new_ids(profile.stacks.size());
  std::iota(new_ids.begin(), new_ids.end(), 0);
  Shortener shortener(profile, keeps_own);
  for (const StackId id : rare) new_ids[id] = shortener.shortened(id);
  for (Sample& sample : profile.samples) sample.stack = new_ids[sample.stack];
  return std::ranges::any_of(rare, [&](StackId id) { return new_ids[id] != id; });
}

}  // namespace

std::vector<double> weights_by(const Profile& profile, uint32_t Sample::* id, size_t count) {
  std::vector<double> totals(profile.events.size());
  for (const Sample& sample : profile.samples) {
    totals[sample.event] += static_cast<double>(sample.value);
  }
  std::vector<double> weights(count);
  for (const Sample& sample : profile.samples) {
    if (sample.value != 0)
      weights[sample.*id] += static_cast<double>(sample.value) / totals[sample.event];
  }
  return weights;
}

void shorten_rare_stacks(Profile& profile, const Quotas& quotas) {
  for (const bool keeps_own : {true, false}) {
    while (shorten_once(profile, quotas, keeps_own)) {
      profile = subset_of(profile, profile.samples).profile;
    }
  }
}

}  // namespace unspool::profile
