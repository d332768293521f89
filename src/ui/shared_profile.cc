#include "ui/shared_profile.h"

#include <algorithm>

#include "profile/coarsening.h"

namespace unspool::ui {

using namespace profile;

// The room above the quotas keeps coarsening, which rebuilds everything, from being frequent.
constexpr double kMostOfQuota = 1.4;

SharedProfile::SharedProfile(Profile profile, Stage stage, const Quotas& quotas)
    : status_{.stage = stage, .lasting_samples = profile.samples.size()}, quotas_(quotas) {
  builder_.profile() = std::move(profile);
}

void SharedProfile::append(Profile latest) {
  const std::scoped_lock lock(mutex_);
  builder_.take_samples(status_.lasting_samples);
  add(std::move(latest));
  const Profile& profile = builder_.profile();
  if (footprint_.share_of(quotas_, profile.samples.size(), profile.threads.size()) > kMostOfQuota ||
      profile.contexts.size() > quotas_.contexts) {
    Profile all = std::move(std::exchange(builder_, {}).profile());
    footprint_ = {};
    add(coarsened(std::move(all), quotas_));
    ++status_.generation;
  }
  ++status_.version;
}

void SharedProfile::add(Profile latest) {
  const Profile& profile = builder_.profile();
  const auto snapshot = std::ranges::stable_partition(latest.samples, [&](const Sample& sample) {
    return !latest.events[sample.event].is_snapshot();
  });
  const auto first_new = static_cast<StackId>(profile.stacks.size());
  builder_.merge(latest);
  status_.lasting_samples = profile.samples.size() - snapshot.size();
  for (StackId id = first_new; id < profile.stacks.size(); ++id) footprint_.add(profile, id);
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
