#pragma once

#include <string>

#include "unspool/profile.h"

namespace unspool::cli {

// One line of counts, and then one with the remedy for each way in which samples fell short.
std::string summarize_quality(const profile::Quality& quality);

// The counts and our own cost so far, for --stats.
std::string stats_json(const profile::Profile& profile, uint64_t kernel_bytes);

}  // namespace unspool::cli
