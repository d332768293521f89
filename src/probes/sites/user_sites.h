#pragma once

#include "probes/sites/objects.h"
#include "probes/sites/site.h"

namespace unspool::probes {

// Matches a uprobe, uretprobe or usdt probe. Throws Error, with near names, if nothing matches.
// Sites refer to `objects`.
Matches find_user_sites(const Probe& probe, Objects& objects, bool with_inlined_copies);

}  // namespace unspool::probes
