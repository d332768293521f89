#include "profile/selection.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "profile/builder.h"
#include "profile/frames.h"
#include "profile/hiding.h"
#include "profile/label_keys.h"
#include "profile/quality.h"
#include "profile/time_range.h"

namespace unspool::profile {
namespace {

// Where one pattern matches, worked out once for each frame, location and stack.
class Matches {
 public:
  Matches(const Profile& profile, const FrameTable& table, const Pattern& pattern) {
    std::vector<bool> frames;
    for (FrameId id = 0; id < table.size(); ++id) {
      const std::string label = table[id].label();
      frames.push_back(pattern.matches(table[id].name) || pattern.matches(label));
    }
    std::vector<bool> locations;
    for (LocationId id = 0; id < profile.locations.size(); ++id) {
      locations.push_back(
          std::ranges::any_of(table.of_location(id), [&](FrameId frame) { return frames[frame]; }));
    }
    for (StackId id = 0; id < profile.stacks.size(); ++id) {
      stacks_.push_back(
          std::ranges::any_of(profile.stacks[id], [&](LocationId at) { return locations[at]; }));
    }
    for (ThreadId id = 0; id < profile.threads.size(); ++id) {
      threads_.push_back(table.of_process(id) != kNoFrame && frames[table.of_process(id)]);
    }
  }

  bool in(const Sample& sample) const { return stacks_[sample.stack] || threads_[sample.thread]; }

 private:
  std::vector<bool> stacks_;
  std::vector<bool> threads_;
};

bool has_time(const Sample& sample) { return sample.time_ns != Sample::kNoTime; }

Profile keep_samples(Profile profile, const Selection& selection) {
  const bool by_time = selection.from_ns || selection.to_ns;
  if (by_time && !profile.samples.empty() && std::ranges::none_of(profile.samples, has_time)) {
    throw Error(ErrorKind::usage, "can't select a time range: the samples have no times")
        .with_remedy("only Unspool's own .pb.gz files and perf's files have them");
  }
  const int64_t from = selection.from_ns.value_or(0);
  const int64_t to = selection.to_ns.value_or(INT64_MAX);

  const FrameTable frames(profile, Granularity::label);
  std::vector<std::pair<Matches, bool>> tests;
  for (const Pattern& pattern : selection.focus) {
    tests.emplace_back(Matches(profile, frames, pattern), true);
  }
  for (const Pattern& pattern : selection.ignore) {
    tests.emplace_back(Matches(profile, frames, pattern), false);
  }
  std::vector<bool> threads;
  for (const Thread& thread : profile.threads) {
    threads.push_back(!selection.thread || selection.thread->matches(thread_name(thread)));
  }

  const StackCensus before(profile);
  for (Sample& sample : profile.samples) {
    if (by_time) sample = TimeRange{from, to}.clip(sample);
  }
  const auto has_labels = [&](const Sample& sample) {
    return std::ranges::all_of(selection.labels, [&](const auto& wanted) {
      return wanted.second.contains(label_of(profile, sample, wanted.first));
    });
  };
  Builder builder;
  builder.merge(profile, [&](const Sample& sample) {
    return sample.value != 0 && threads[sample.thread] && has_labels(sample) &&
           std::ranges::all_of(
               tests, [&](const auto& test) { return test.first.in(sample) == test.second; });
  });
  Profile result = std::move(builder.profile());
  result.quality = narrowed(profile.quality, before, StackCensus(result));
  // The errors and the readings are those of the whole.
  result.heap = {.sources = profile.heap.sources};
  // Nothing says how many of the calls are left.
  if (by_time || selection.thread || !selection.labels.empty()) result.calls = {};
  if (by_time) {
    for (Sample& sample : result.samples) sample.time_ns -= from;
    if (result.start_epoch_ns != 0) result.start_epoch_ns += std::min(from, result.duration_ns);
    result.duration_ns = std::max<int64_t>(0, std::min(to, result.duration_ns) - from);
  }
  return result;
}

}  // namespace

Profile select(Profile profile, const Selection& selection) {
  if (!selection.keeps_all()) profile = keep_samples(std::move(profile), selection);
  if (!selection.hide.empty()) hide_matching(profile, selection.hide);
  if (selection.hides_system_code) hide_system_code(profile);
  return profile;
}

}  // namespace unspool::profile
