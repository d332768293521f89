#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/log.h"

namespace unspool::elf {

// From build IDs to paths.
using FolderIndex = std::multimap<std::string, std::string>;

// The ELF files in and below `folders`, whatever their names. It warns and stops after 50,000
// entries, and leaves out .build-id folders, which need no search.
FolderIndex index_folders(const std::vector<std::string>& folders, Log& log);

}  // namespace unspool::elf
