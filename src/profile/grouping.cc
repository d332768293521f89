#include "profile/grouping.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

#include "base/error.h"

namespace unspool::profile {
namespace {

constexpr std::array<std::string_view, 3> kGroupNames{"cpu", "pid", "thread"};

std::string frame_name(Group group, const Sample& sample, const Thread& thread) {
  switch (group) {
    case Group::cpu:
      return sample.cpu == Sample::kNoCpu ? "[no cpu]" : fmt::format("[cpu {}]", sample.cpu);
    case Group::pid: return fmt::format("[pid {}]", thread.pid);
    case Group::thread: break;
  }
  return fmt::format("[thread {}{}{}]", thread.tid, thread.name.empty() ? "" : " ", thread.name);
}

}  // namespace

std::vector<Group> parse_groups(std::string_view list) {
  std::vector<Group> groups;
  const std::vector<std::string> names = absl::StrSplit(std::string(list), ',');
  for (const std::string& name : names) {
    const auto* const found = std::ranges::find(kGroupNames, name);
    if (found == kGroupNames.end()) {
      throw Error(ErrorKind::usage, "can't group by '{}'", name)
          .with_remedy("choose from cpu, pid and thread, joined by commas");
    }
    const auto group = static_cast<Group>(found - kGroupNames.begin());
    if (std::ranges::count(groups, group) == 0) groups.push_back(group);
  }
  return groups;
}

Profile grouped(const Profile& profile, std::span<const Group> groups) {
  Profile result = profile;
  result.stacks = {};
  absl::flat_hash_map<std::string, LocationId> markers;
  absl::flat_hash_map<std::tuple<StackId, ThreadId, int16_t>, StackId> stacks;
  std::vector<LocationId> frames;
  for (Sample& sample : result.samples) {
    const auto [stack, is_new] = stacks.try_emplace({sample.stack, sample.thread, sample.cpu});
    if (is_new) {
      frames.assign(profile.stacks[sample.stack].begin(), profile.stacks[sample.stack].end());
      for (size_t i = groups.size(); i-- > 0;) {
        const auto [marker, added] = markers.try_emplace(
            frame_name(groups[i], sample, profile.threads[sample.thread]), result.locations.size());
        if (added) {
          const auto function = static_cast<FunctionId>(result.functions.size());
          result.functions.push_back({.name = marker->first});
          result.locations.push_back({.kind = FrameKind::marker, .lines = {{function}}});
        }
        frames.push_back(marker->second);
      }
      stack->second = result.stacks.intern(frames);
    }
    sample.stack = stack->second;
  }
  return result;
}

}  // namespace unspool::profile
