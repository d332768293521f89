#pragma once

#include <vector>

#include "base/log.h"
#include "stacks/recording.h"

namespace unspool::naming {

// Makes one recording of successive ones. Their runtimes' code is named on the way, since only its
// name tells one such frame from another. Only the last one's snapshot of live memory is kept.
stacks::Recording join_recordings(std::vector<stacks::Recording> parts, Log& log);

}  // namespace unspool::naming
