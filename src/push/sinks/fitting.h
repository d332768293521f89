#pragma once

// What a profile must become for a server to show it as we would. docs/sinks.md has the rules.

#include "profile/subset.h"
#include "push/sinks/protocol.h"

namespace unspool::push {

// The part as a profile of its own, for any server. Its samples are in the part's order.
profile::Subset profile_of(const Part& part);

// Pyroscope makes a series of each process, thread and CPU that it can tell apart, up to a limit.
void forget_ids(profile::Profile& profile);

// Pyroscope takes a second profile of one series and millisecond for a copy, and drops it.
void set_apart_in_time(profile::Profile& profile, const Part& part);

// Pyroscope cuts off the inner end of a stack that has over 1,000 locations.
void shorten_stacks(profile::Profile& profile);

}  // namespace unspool::push
