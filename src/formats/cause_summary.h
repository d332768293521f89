#pragma once

#include <string>

#include "unspool/profile.h"

// What `record` prints of why the target waited. Each is empty if the event has nothing of the
// kind.
namespace unspool::formats {

// A table of the functions that waited longest, each with the thread and function that woke it.
std::string heaviest_wakers(const profile::Profile& profile, profile::EventId event, size_t width);

// A table of the locks that were waited for longest, each with a function that held it.
std::string heaviest_holders(const profile::Profile& profile, profile::EventId event, size_t width);

// The stack of each thread that is in a deadlock, under any event.
std::string deadlocked_stacks(const profile::Profile& profile);

}  // namespace unspool::formats
