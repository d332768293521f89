#pragma once

#include <string>

#include "unspool/profile.h"

namespace unspool::formats {

// A line that lists the labels of the samples' contexts, and one that counts the calls that
// --during followed. Each is left out if there is nothing to say.
std::string describe_contexts(const profile::Profile& profile);

}  // namespace unspool::formats
