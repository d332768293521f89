#pragma once

// Makes a profile smaller while every event's total stays the same.

#include "profile/footprint.h"

namespace unspool::profile {

// Only as far as the quotas demand: the least active threads become one for each process name, the
// lightest stacks lose their inner callers to a marker, and samples that are alike and close in
// time become one, the oldest soonest.
Profile coarsened(Profile profile, const Quotas& quotas);

}  // namespace unspool::profile
