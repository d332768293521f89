#pragma once

// Makes a profile smaller while every event's total stays the same.

#include "profile/footprint.h"

namespace unspool::profile {

// Only as far as the quotas demand: light stacks are thinned out, and then samples that are alike
// and close in time become one, the oldest soonest.
Profile coarsened(Profile profile, const Quotas& quotas);

}  // namespace unspool::profile
