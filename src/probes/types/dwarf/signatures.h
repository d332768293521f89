#pragma once

#include "probes/types/conventions.h"
#include "probes/types/dwarf/locations.h"
#include "probes/types/dwarf/types.h"

namespace unspool::probes::dwarf {

// Returns a function's parameters at its entry, and its result. `convention` is none for a
// compiler's clone, whose parameters are wherever the compiler saw fit.
Signature entry_signature(const Position& position, std::optional<Convention> convention,
                          Types& types);

// Returns the variables of `instance`, a function or an inlined copy, at a position inside it.
Signature inner_signature(const Die& instance, const Position& position, Types& types);

}  // namespace unspool::probes::dwarf
