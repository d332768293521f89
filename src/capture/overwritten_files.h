#pragma once

#include <cstdint>

#include "process/mapped_file.h"

// An open descriptor outlasts deleting or replacing a file, but not writing over it, as cp does.
// Names are read at the end, and would then be another program's.
namespace unspool::capture {

// A small file that has just been written may well be written again, so this gives a copy of it,
// paid for from `budget`. Otherwise it gives the file itself.
elf::FilePtr keep_for_naming(const process::MappedFile& file, uint64_t& budget);

bool was_overwritten(const process::MappedFile& file);

}  // namespace unspool::capture
