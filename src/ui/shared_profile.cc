#include "ui/shared_profile.h"

#include <algorithm>

#include "profile/selection.h"

namespace unspool::ui {

using namespace profile;

SharedProfile::SharedProfile(Profile profile, Stage stage, size_t most_samples)
    : status_{.stage = stage}, most_samples_(most_samples) {
  builder_.profile() = std::move(profile);
}

void SharedProfile::append(Profile latest) {
  const std::scoped_lock lock(mutex_);
  const Profile& profile = builder_.profile();
  // End to end, so that setting the clock moves no sample that a viewer already has.
  if (profile.start_epoch_ns != 0) {
    latest.start_epoch_ns = profile.start_epoch_ns + profile.duration_ns;
  }
  builder_.merge(latest);
  if (profile.samples.size() > most_samples_) drop_older_half();
  ++status_.version;
}

void SharedProfile::drop_older_half() {
  Profile all = std::move(std::exchange(builder_, {}).profile());
  const auto first_kept = all.samples.end() - static_cast<ptrdiff_t>(most_samples_ / 2);
  std::ranges::nth_element(all.samples, first_kept, {}, &Sample::time_ns);
  const int64_t from_ns = first_kept->time_ns;
  all.samples.erase(all.samples.begin(), first_kept);
  builder_.merge(select(std::move(all), {.from_ns = from_ns}));
  status_.dropped_ns += from_ns;
  ++status_.generation;
}

void SharedProfile::end() {
  const std::scoped_lock lock(mutex_);
  status_.stage = Stage::ended;
  ++status_.version;
}

SharedProfile::Status SharedProfile::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

}  // namespace unspool::ui
