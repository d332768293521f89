#include <fmt/core.h>

#include <algorithm>

#include "formats/folded.h"
#include "profile/frames.h"

namespace unspool::formats {

using namespace profile;

void write_folded(const Profile& profile, EventId shown, const ByteSink& sink) {
  const FrameTable frames(profile, Granularity::label);
  std::vector<std::string> labels;
  for (FrameId id = 0; id < frames.size(); ++id) {
    std::ranges::replace(labels.emplace_back(frames[id].label()), ';', ':');
  }
  // Lines are sorted and merged as lists of ranks, which are far smaller than their text.
  std::vector<std::string> sorted = labels;
  std::ranges::sort(sorted);
  std::vector<uint32_t> ranks;
  ranks.reserve(labels.size());
  for (const std::string& label : labels) {
    ranks.push_back(std::ranges::lower_bound(sorted, label) - sorted.begin());
  }

  std::vector<std::pair<std::vector<uint32_t>, int64_t>> lines;
  std::vector<uint32_t> path;
  for (const WeightedStack& stack : weigh_stacks(profile, frames, shown)) {
    frames.expand(stack.process, profile.stacks[stack.stack], path);
    for (uint32_t& frame : path) frame = ranks[frame];
    lines.emplace_back(path, stack.value);
  }
  std::ranges::sort(lines);

  const int64_t divisor = profile.events[shown].unit == Unit::nanoseconds ? 1000 : 1;
  std::string text;
  int64_t sum = 0;
  for (size_t i = 0; i < lines.size(); ++i) {
    sum += lines[i].second;
    if (i + 1 < lines.size() && lines[i + 1].first == lines[i].first) continue;
    const int64_t weight = (std::exchange(sum, 0) + (divisor / 2)) / divisor;
    if (weight == 0) continue;
    text = lines[i].first.empty() ? "[unknown];" : "";
    for (const uint32_t rank : lines[i].first) text.append(sorted[rank]).push_back(';');
    text.back() = ' ';
    sink(text.append(fmt::format("{}\n", weight)));
  }
}

}  // namespace unspool::formats
