#include "profile/hiding.h"

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "profile/frames.h"
#include "profile/system_code.h"

namespace unspool::profile {
namespace {

// Takes a location and an index into its lines, which is zero if it has none.
using IsHidden = absl::FunctionRef<bool(LocationId, size_t)>;

// Erases the hidden lines. Returns for each location whether nothing of it is left.
std::vector<bool> hide_lines(Profile& profile, IsHidden is_hidden) {
  std::vector<bool> is_gone(profile.locations.size());
  for (LocationId id = 0; id < profile.locations.size(); ++id) {
    Location& location = profile.locations[id];
    if (location.kind == FrameKind::marker) continue;
    std::vector<Line> kept;
    for (size_t line = 0; line < location.lines.size(); ++line) {
      if (!is_hidden(id, line)) kept.push_back(location.lines[line]);
    }
    is_gone[id] = location.lines.empty() ? is_hidden(id, 0) : kept.empty();
    if (!is_gone[id]) location.lines = std::move(kept);
  }
  return is_gone;
}

// If there is a `stand_in`, it takes the place of the code of each stack that would have none left.
void remove_from_stacks(Profile& profile, const std::vector<bool>& is_gone,
                        std::optional<LocationId> stand_in = {}) {
  const auto is_code = [&](LocationId id) {
    return profile.locations[id].kind != FrameKind::marker;
  };
  const auto stacks = std::exchange(profile.stacks, {});
  std::vector<StackId> new_ids;
  std::vector<LocationId> kept;
  for (StackId id = 0; id < stacks.size(); ++id) {
    kept.assign(stacks[id].begin(), stacks[id].end());
    const auto first_code = std::ranges::find_if(kept, is_code) - kept.begin();
    const size_t removed = std::erase_if(kept, [&](LocationId at) { return is_gone[at]; });
    if (stand_in && removed > 0 && std::ranges::none_of(kept, is_code)) {
      kept.insert(kept.begin() + first_code, *stand_in);
    }
    new_ids.push_back(profile.stacks.intern(kept));
  }
  for (Sample& sample : profile.samples) sample.stack = new_ids[sample.stack];
}

}  // namespace

void hide_matching(Profile& profile, std::span<const Pattern> patterns) {
  const FrameTable table(profile, Granularity::function);
  std::vector<bool> matches(table.size());
  for (FrameId id = 0; id < table.size(); ++id) {
    const ShownFunction& frame = table[id];
    matches[id] = std::ranges::any_of(patterns, [&](const Pattern& pattern) {
      return pattern.matches(frame.name) || pattern.matches(frame.label()) ||
             (!frame.object.empty() && pattern.matches(frame.object));
    });
  }
  const auto is_hidden = [&](LocationId id, size_t line) -> bool {
    const std::span<const FrameId> frames = table.of_location(id);
    return matches[frames[frames.size() - 1 - line]];
  };
  remove_from_stacks(profile, hide_lines(profile, is_hidden));
}

void hide_system_code(Profile& profile) {
  SystemCode system_code(profile);
  const std::vector<bool> is_gone = hide_lines(profile, [&](LocationId id, size_t line) {
    return system_code.holds(profile.locations[id], line);
  });
  const auto function = static_cast<FunctionId>(profile.functions.size());
  profile.functions.push_back({.name = std::string(kSystemCodeFrame)});
  profile.locations.push_back({.lines = {{function}}});
  remove_from_stacks(profile, is_gone, profile.locations.size() - 1);
}

}  // namespace unspool::profile
