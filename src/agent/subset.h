#pragma once

#include <span>
#include <vector>

#include "unspool/profile.h"

namespace unspool::agent {

struct Subset {
  profile::Profile profile;
  std::vector<profile::ObjectId> original_objects;  // By ObjectId.
};

// A profile of `samples` and only what they refer to. Unlike with profile::Builder, the cost does
// not depend on the size of `whole`, and objects that look alike stay apart.
Subset subset_of(const profile::Profile& whole, std::span<const profile::Sample> samples);

}  // namespace unspool::agent
