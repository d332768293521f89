#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>

#include "profile/builder.h"
#include "profile/footprint.h"

namespace unspool::ui {

enum class Stage : uint8_t { file, live, ended };

// The profile on view, which one thread may add to while others read it.
class SharedProfile {
 public:
  // A live profile is brought back to these whenever it is well past them. With what the views make
  // of it, it takes about half of their memory.
  static constexpr profile::Quotas kLiveQuotas{.samples = 400'000,
                                               .threads = 10'000,
                                               .stacks = 100'000,
                                               .frames = 4'000'000,
                                               .locations = 80'000,
                                               .tree_nodes = 400'000,
                                               .contexts = 50'000};

  struct Status {
    Stage stage = Stage::file;
    uint64_t generation = 0;  // Within one, the profile's tables only grow.
    uint64_t version = 0;     // Counts every change.
    // The samples past this many are a snapshot, which the next change replaces.
    size_t lasting_samples = SIZE_MAX;
  };

  // A live one starts as a profile with nothing but its events.
  SharedProfile(profile::Profile profile, Stage stage, const profile::Quotas& quotas = kLiveQuotas);

  // Adds the named samples of the time since the last call, from a capture with one clock.
  void append(profile::Profile latest);
  void end();

  Status status() const;

  // Returns `use(profile, status)`, during which neither changes.
  template <class Use>
  auto read(const Use& use) const {
    const std::scoped_lock lock(mutex_);
    return use(builder_.profile(), status_);
  }

 private:
  void add(profile::Profile latest);

  mutable std::mutex mutex_;
  profile::Builder builder_;
  Status status_;
  profile::Quotas quotas_;
  profile::Footprint footprint_;
};

}  // namespace unspool::ui
