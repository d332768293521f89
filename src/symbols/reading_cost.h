#pragma once

#include <cstdint>

#include "elf/file.h"

namespace unspool::symbols {

// Roughly the most memory that naming addresses from `file` takes, going by its section headers.
uint64_t reading_cost(const elf::File& file);

}  // namespace unspool::symbols
