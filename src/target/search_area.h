#pragma once

#include "probes/sites/objects.h"
#include "unspool/options.h"

namespace unspool::target {

// Says where to look for the function of a user probe that names no object.
probes::SearchArea search_area_of(const Target& target);

}  // namespace unspool::target
