#pragma once

#include "symbols/dwarf/unit_cache.h"

namespace unspool::symbols::dwarf {

// The name of the function that an entry of `unit` refers to, which may be described in other
// units and files. It lasts as long as `unit`.
const FunctionName& name_function(UnitCache& cache, OpenUnit& unit, Reference function);

}  // namespace unspool::symbols::dwarf
