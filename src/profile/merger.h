#pragma once

#include <cstdint>
#include <map>

#include "profile/builder.h"

namespace unspool::profile {

// Adds up profiles, in any order. Those of one capture each have a snapshot of the same live
// memory, so only the latest of these counts.
class Merger {
 public:
  void add(const Profile& profile);
  Profile finish() &&;

 private:
  Builder builder_;
  std::map<uint64_t, Profile> snapshots_;  // By capture.
};

}  // namespace unspool::profile
