#pragma once

#include <string>

#include "unspool/profile.h"

namespace unspool::formats {

inline bool is_about_memory(const profile::Event& event) {
  return event.unit == profile::Unit::bytes || event.name.ends_with("-blocks");
}

// A few lines on the memory events as a whole: their totals and errors, where they came from, and
// how much of the growth in resident memory they explain. Empty for a profile that has none.
std::string describe_heap(const profile::Profile& profile);

}  // namespace unspool::formats
