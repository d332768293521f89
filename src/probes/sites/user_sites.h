#pragma once

#include "probes/sites/objects.h"
#include "probes/sites/site.h"

namespace unspool::probes {

// Finds the sites of a uprobe, uretprobe or usdt probe. Throws an Error that suggests similar names
// if nothing matches. The sites refer to `objects`, and must not outlive it.
Matches find_user_sites(const Probe& probe, Objects& objects, bool with_inlined_copies);

}  // namespace unspool::probes
