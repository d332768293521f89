#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>

#include "profile/builder.h"

namespace unspool::ui {

enum class Stage : uint8_t { file, live, ended };

// The profile on view, which one thread may add to while others read it.
class SharedProfile {
 public:
  static constexpr size_t kMostLiveSamples = 2'000'000;

  struct Status {
    Stage stage = Stage::file;
    uint64_t generation = 0;  // Within one, the profile's tables only grow.
    uint64_t version = 0;     // Counts every change.
    int64_t dropped_ns = 0;   // How much of a live profile's start is gone.
  };

  // A live one starts as a profile with nothing but its events.
  SharedProfile(profile::Profile profile, Stage stage, size_t most_samples = kMostLiveSamples);

  // Adds the named samples of the time since the last call. Past the limit, the older half goes.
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
  void drop_older_half();

  mutable std::mutex mutex_;
  profile::Builder builder_;
  Status status_;
  size_t most_samples_;
};

}  // namespace unspool::ui
