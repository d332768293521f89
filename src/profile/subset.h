#pragma once

#include <span>
#include <vector>

#include "unspool/profile.h"

namespace unspool::profile {

struct Subset {
  Profile profile;
  std::vector<ObjectId> original_objects;  // By ObjectId.
};

// A profile of `samples` and only what they refer to. Unlike with Builder, the cost does
// not depend on the size of `whole`, and objects that look alike stay apart.
Subset subset_of(const Profile& whole, std::span<const Sample> samples);

}  // namespace unspool::profile
