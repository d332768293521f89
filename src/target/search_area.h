#pragma once

#include "probes/sites/objects.h"
#include "unspool/options.h"

namespace unspool::target {

// Where to look for the functions of user probes that name no object.
probes::SearchArea search_area_of(const Target& target);

}  // namespace unspool::target
