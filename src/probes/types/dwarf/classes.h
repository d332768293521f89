#pragma once

#include <optional>

#include "probes/types/dwarf/die.h"
#include "probes/types/type.h"

namespace unspool::probes::dwarf {

// Whether the Itanium C++ ABI finds the class "non-trivial for the purposes of calls". Clang says
// so; for GCC it follows from the special members. `converted` already has its members.
std::optional<bool> is_passed_by_address(const Die& die, const Type& converted);

}  // namespace unspool::probes::dwarf
