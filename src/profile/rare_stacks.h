#pragma once

#include <cstdint>
#include <vector>

#include "profile/footprint.h"

namespace unspool::profile {

// The weight of each stack or thread, as the sum of its shares of every event.
std::vector<double> weights_by(const Profile& profile, uint32_t Sample::* id, size_t count);

// Gives the samples of the lightest stacks shorter ones, until the stacks are within the quotas. A
// stack keeps the function whose own cost it is, unless nothing else helps.
void shorten_rare_stacks(Profile& profile, const Quotas& quotas);

}  // namespace unspool::profile
