#pragma once

#include "stacks/recording.h"

namespace unspool::naming {

// Gives lines to the locations in recording.codes, by asking each one's code, and clears that list.
void name_runtime_code(stacks::Recording& recording);

}  // namespace unspool::naming
