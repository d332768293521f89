#include "formats/cause_summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/text.h"
#include "formats/frame_columns.h"
#include "formats/wording.h"
#include "profile/markers.h"
#include "profile/system_code.h"

namespace unspool::formats {
namespace {

using namespace profile;
using Row = std::vector<std::string>;

constexpr size_t kRows = 10;

// Names the frame of a stack that its program's author is likeliest to know.
class OwnCode {
 public:
  explicit OwnCode(const Profile& profile)
      : profile_(profile), frames_(profile, Granularity::function), system_code_(profile) {}

  // That is the innermost that is not the system's, or failing that, not the kernel's.
  std::string name_in(std::span<const LocationId> stack) {
    std::string nearest;
    for (const LocationId at : stack) {
      const Location& location = profile_.locations[at];
      if (location.kind == FrameKind::kernel || location.kind == FrameKind::marker) continue;
      const auto frames = frames_.of_location(at);
      for (size_t line = 0; line < frames.size(); ++line) {
        const std::string& name = frames_[frames[frames.size() - 1 - line]].name;
        if (!system_code_.holds(location, line)) return name;
        if (nearest.empty()) nearest = name;
      }
    }
    return nearest;
  }

 private:
  const Profile& profile_;
  FrameTable frames_;
  SystemCode system_code_;
};

// "ledger" for "[lock ledger]"
std::string inside(std::string_view marker, std::string_view prefix) {
  return printable(marker.substr(prefix.size(), marker.size() - prefix.size() - 1));
}

// `row_of` gives a stack's row, or an empty one to leave it out.
std::string heaviest(const Profile& profile, EventId event, size_t width, Row headings,
                     const std::function<Row(StackId)>& row_of) {
  std::vector<int64_t> weights(profile.stacks.size());
  for (const Sample& sample : profile.samples) {
    if (sample.event == event) weights[sample.stack] += sample.value;
  }
  std::map<Row, int64_t> sums;
  for (StackId stack = 0; stack < weights.size(); ++stack) {
    if (weights[stack] != 0) sums[row_of(stack)] += weights[stack];
  }
  sums.erase(Row());
  const int64_t whole = total_value(profile, event);
  std::erase_if(sums, [&](const auto& sum) { return sum.second < whole / 1000; });
  if (sums.empty()) return "";
  std::vector<std::pair<Row, int64_t>> rows(sums.begin(), sums.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second; });
  const Event& kind = profile.events[event];
  TextTable table({"Share", printable(kind.name)}, std::move(headings));
  for (const auto& [row, value] : rows | std::views::take(kRows)) {
    table.add({format_share(value, whole), format_value(value, kind.unit)}, row);
  }
  return table.text(width);
}

}  // namespace

std::string heaviest_wakers(const Profile& profile, EventId event, size_t width) {
  const auto has_cause = [](const Sample& sample) { return sample.cause != kNoCause; };
  if (std::ranges::none_of(profile.samples, has_cause)) return "";
  OwnCode own_code(profile);
  return heaviest(profile, event, width, {"Waiting in", "Cause", "From"}, [&](StackId id) {
    const StackParts parts = parts_of(profile, id);
    if (!parts.has_cause) return Row();
    const std::string_view marker = marker_name(profile, profile.stacks[id][parts.cause.size()]);
    return Row{own_code.name_in(parts.own), inside(marker, "["), own_code.name_in(parts.cause)};
  });
}

std::string heaviest_holders(const Profile& profile, EventId event, size_t width) {
  if (profile.events[event].name != "contention") return "";
  OwnCode own_code(profile);
  return heaviest(profile, event, width, {"Held in", "Lock"}, [&](StackId id) {
    const auto stack = profile.stacks[id];
    const std::string_view lock = stack.empty() ? "" : marker_name(profile, stack[0]);
    if (!lock.starts_with(kLockPrefix)) return Row();
    const std::string_view note = stack.size() > 1 ? marker_name(profile, stack[1]) : "";
    const bool is_waiters = note == kDeadlockMarker || note == kNoHolderMarker;
    const std::string function = own_code.name_in(stack);
    return Row{is_waiters ? fmt::format("{}, awaited in {}", note, function) : function,
               inside(lock, kLockPrefix)};
  });
}

std::string deadlocked_stacks(const Profile& profile) {
  std::set<std::pair<ThreadId, StackId>> stuck;
  for (const Sample& sample : profile.samples) {
    const auto stack = profile.stacks[sample.stack];
    if (stack.size() > 1 && marker_name(profile, stack[1]) == kDeadlockMarker) {
      stuck.emplace(sample.thread, sample.stack);
    }
  }
  if (stuck.empty()) return "";
  const FrameTable frames(profile, Granularity::line);
  std::string text;
  for (const auto& [thread, id] : stuck) {
    const auto stack = profile.stacks[id];
    text += fmt::format("{} is deadlocked, waiting for {}\n", thread_name(profile.threads[thread]),
                        inside(marker_name(profile, stack[0]), kLockPrefix));
    for (const LocationId at : stack.subspan(2)) {
      for (const FrameId frame : frames.of_location(at) | std::views::reverse) {
        const std::string source = source_of(frames[frame]);
        text += fmt::format("    {}{}{}\n", frames[frame].name, source.empty() ? "" : "  ", source);
      }
    }
  }
  return text;
}

}  // namespace unspool::formats
