#pragma once

#include <optional>

#include "base/error.h"
#include "base/log.h"
#include "elf/file.h"

namespace unspool::elf {

// What to tell the user if `file` ends before its own headers say that it does, as after a copy
// that was interrupted. Symbols and section headers come last, so such a file looks stripped, and
// may well still run.
std::optional<Error> find_cut(const File& file);

// Returns whether there was a cut to warn of.
bool warn_of_cut(const File& file, Log& log);

}  // namespace unspool::elf
