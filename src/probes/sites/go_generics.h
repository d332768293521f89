#pragma once

#include "probes/sites/object.h"
#include "probes/types/dwarf/die.h"

namespace unspool::probes {

// Go compiles a generic function once for all pointer types, and DWARF calls each such parameter a
// *uint8. This gives the parameters of `function` their real types, where every use of the function
// in the program agrees on them. The object must have debug info.
void resolve_pointer_shapes(Object& object, const dwarf::Die& function);

}  // namespace unspool::probes
