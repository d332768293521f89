#pragma once

#include <string>

#include "base/log.h"
#include "unspool/profile.h"

namespace unspool::cli {

// One line of counts, and then one with the remedy for each way in which samples fell short.
std::string summarize_quality(const profile::Quality& quality);

// Says where names would come from, if a tenth of the event is in one file's nameless functions.
void advise_on_names(const profile::Profile& profile, profile::EventId event, Log& log);

// The counts and our own cost so far, for --stats.
std::string stats_json(const profile::Profile& profile, uint64_t kernel_bytes);

}  // namespace unspool::cli
