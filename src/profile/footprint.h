#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstddef>
#include <vector>

#include "unspool/profile.h"

namespace unspool::profile {

// How many of each thing a profile may hold.
struct Quotas {
  size_t samples = 0;
  size_t threads = 0;
  size_t stacks = 0;
  size_t frames = 0;      // In all those stacks.
  size_t locations = 0;   // That they refer to.
  size_t tree_nodes = 0;  // Of the call tree that they make.
  size_t contexts = SIZE_MAX;
};

// Adds up what some stacks of one profile take of the quotas.
class Footprint {
 public:
  void add(const Profile& profile, StackId id);

  // How much of the fullest quota is used, along with so many samples and threads; one is all of
  // it.
  double share_of(const Quotas& quotas, size_t samples, size_t threads) const;

 private:
  size_t stacks_ = 0;
  size_t frames_ = 0;
  size_t locations_ = 0;
  std::vector<bool> is_used_;          // By location.
  absl::flat_hash_set<size_t> nodes_;  // A hash of the way to each.
};

}  // namespace unspool::profile
