#pragma once

#include <sys/resource.h>

#include <optional>

namespace unspool::cli {

// Throws if the hard `ulimit -n` leaves too few descriptors to start capturing.
void require_descriptors();

// Raises the soft limit to the hard one, and returns the old limits. A command that can capture
// does that by itself, so that a program which it launches can be given those.
std::optional<rlimit> raise_descriptor_limit();

}  // namespace unspool::cli
