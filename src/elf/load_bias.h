#pragma once

#include <cstdint>

#include "elf/file.h"

namespace unspool::elf {

// Our profiles hold a file's own addresses, but other tools record runtime addresses and the
// mapping that they fell in. Given one such `address`, returns what to subtract to get the file's
// own.
uint64_t load_bias(const File& file, uint64_t address, uint64_t mapping_start,
                   uint64_t mapping_limit, FileOffset mapping_offset);

}  // namespace unspool::elf
