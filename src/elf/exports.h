#pragma once

#include <optional>
#include <string_view>

#include "elf/file.h"

namespace unspool::elf {

// The address of a symbol that a 64-bit file defines for the dynamic loader. With a GNU hash table
// this takes a few small reads however many symbols there are, so it can be asked of every file.
std::optional<ElfAddress> find_export(const File& file, std::string_view name);

}  // namespace unspool::elf
