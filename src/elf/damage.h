#pragma once

#include <optional>

#include "base/error.h"
#include "elf/file.h"

namespace unspool::elf {

// What to tell the user if `file` ends before its own headers say that it does, as after a copy
// that was interrupted. Symbols and section headers come last, so such a file looks stripped, and
// may well still run.
std::optional<Error> find_cut(const File& file);

}  // namespace unspool::elf
