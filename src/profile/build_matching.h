#pragma once

// What makes one function the same in profiles of different builds.

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "unspool/profile.h"

namespace unspool::profile {

// Spells each function's file as the first profile that had the function did, wherever the later
// ones were built.
class FileMatcher {
 public:
  void match(Profile& profile);

 private:
  // By the name of a function: the files that define one of that name.
  absl::flat_hash_map<std::string, std::vector<std::string>> known_;
};

// Folded text has no files, so a profile can line up with it only by names.
bool has_files(const Profile& profile);
void forget_files(Profile& profile);

// Code without a name is known by its offset, which any rebuild moves. In each object of which
// `profile` has several builds, all such code becomes one function.
void pool_unnamed_code(Profile& profile);

}  // namespace unspool::profile
