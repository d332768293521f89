#pragma once

#include <optional>

#include "probes/types/dwarf/die.h"
#include "probes/types/type.h"

namespace unspool::probes::dwarf {

// Whether the Itanium C++ ABI finds the class "non-trivial for the purposes of calls", or none if
// that can't be told. Clang states the answer in an attribute; for GCC it is deduced from the
// special members. `converted` is the class as a Type, and must already have its members.
std::optional<bool> is_passed_by_address(const Die& die, const Type& converted);

}  // namespace unspool::probes::dwarf
