#include "profile/merger.h"

#include <algorithm>
#include <iterator>

#include "profile/subset.h"

namespace unspool::profile {

void Merger::add(const Profile& profile) {
  if (profile.capture_id == 0 || std::ranges::none_of(profile.events, &Event::is_snapshot)) {
    return builder_.merge(profile);
  }
  const auto is_snapshot = [&](const Sample& sample) {
    return profile.events[sample.event].is_snapshot();
  };
  builder_.merge(profile, std::not_fn(is_snapshot));
  Profile& latest = snapshots_[profile.capture_id];
  const auto end_of = [](const Profile& each) { return each.start_epoch_ns + each.duration_ns; };
  if (end_of(profile) < end_of(latest)) return;
  std::vector<Sample> samples;
  std::ranges::copy_if(profile.samples, std::back_inserter(samples), is_snapshot);
  latest = subset_of(profile, samples).profile;
  // These have been counted.
  latest.quality = {};
  latest.calls = {};
}

Profile Merger::finish() && {
  const Extent extent = builder_.profile().extent;
  for (const auto& [capture, snapshot] : snapshots_) builder_.merge(snapshot);
  builder_.profile().extent = extent;
  return std::move(builder_.profile());
}

}  // namespace unspool::profile
