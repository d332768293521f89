#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <string>
#include <vector>

#include "unspool/profile.h"

namespace unspool::naming {

// One of the functions that the code at a location may be, as the linker folded them into one.
struct Reading {
  std::vector<profile::Line> lines;
  bool is_described = false;  // The debug info for this code is that function's.
};

using FoldedLocations = absl::flat_hash_map<profile::LocationId, std::vector<Reading>>;

// Where the caller of a folded location names one of its functions, changes that stack to show that
// one alone. `callee_of` gives the function that a location's call names, or an empty text.
void tell_folded_frames_apart(profile::Profile& profile, const FoldedLocations& folded,
                              absl::FunctionRef<std::string(const profile::Location&)> callee_of);

}  // namespace unspool::naming
