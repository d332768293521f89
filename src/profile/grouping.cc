#include "profile/grouping.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "profile/label_keys.h"

namespace unspool::profile {
namespace {

constexpr std::array<std::string_view, 3> kGroupNames{"cpu", "pid", "thread"};
constexpr std::string_view kLabelPrefix = "label:";

std::string frame_name(const Group& group, const Profile& profile, const Sample& sample) {
  const Thread& thread = profile.threads[sample.thread];
  switch (group.kind) {
    case Group::Kind::cpu:
      return sample.cpu == Sample::kNoCpu ? "[no cpu]" : fmt::format("[cpu {}]", sample.cpu);
    case Group::Kind::pid: return fmt::format("[pid {}]", thread.pid);
    case Group::Kind::thread:
      return fmt::format("[thread {}{}{}]", thread.tid, thread.name.empty() ? "" : " ",
                         thread.name);
    case Group::Kind::label: break;
  }
  const std::string_view value = label_of(profile, sample, group.key);
  return value.empty() ? fmt::format("[no {}]", group.key) : fmt::format("{}={}", group.key, value);
}

Group parse_group(const std::string& name) {
  if (name.starts_with(kLabelPrefix) && name != kLabelPrefix) {
    return {Group::Kind::label, name.substr(kLabelPrefix.size())};
  }
  const auto* const found = std::ranges::find(kGroupNames, name);
  if (found != kGroupNames.end()) return {static_cast<Group::Kind>(found - kGroupNames.begin())};
  throw Error(ErrorKind::usage, "can't group by '{}'", name)
      .with_remedy("choose from cpu, pid, thread and label:KEY, joined by commas");
}

}  // namespace

std::vector<Group> parse_groups(std::string_view list) {
  std::vector<Group> groups;
  const std::vector<std::string> names = absl::StrSplit(std::string(list), ',');
  for (const std::string& name : names) {
    Group group = parse_group(name);
    if (std::ranges::count(groups, group) == 0) groups.push_back(std::move(group));
  }
  return groups;
}

Profile grouped(const Profile& profile, std::span<const Group> groups) {
  Profile result = profile;
  result.stacks = {};
  absl::flat_hash_map<std::string, LocationId> markers;
  absl::flat_hash_map<std::tuple<StackId, ThreadId, int16_t, ContextId>, StackId> stacks;
  std::vector<LocationId> frames;
  for (Sample& sample : result.samples) {
    const auto [stack, is_new] =
        stacks.try_emplace({sample.stack, sample.thread, sample.cpu, sample.context});
    if (is_new) {
      frames.assign(profile.stacks[sample.stack].begin(), profile.stacks[sample.stack].end());
      for (size_t i = groups.size(); i-- > 0;) {
        const auto [marker, added] =
            markers.try_emplace(frame_name(groups[i], profile, sample), result.locations.size());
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
