#pragma once

#include "profile/footprint.h"

namespace unspool::profile {

// If the stacks are over the quotas, keeps only a random choice of the light ones, as a lower rate
// of sampling would have. The chosen gain the weight of the rest, so each event's total is exact
// and every other figure is right on average. What is no longer used stays in the tables.
void thin_out_stacks(Profile& profile, const Quotas& quotas);

}  // namespace unspool::profile
