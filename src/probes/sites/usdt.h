#pragma once

#include <optional>
#include <string>
#include <vector>

#include "elf/file.h"

namespace unspool::probes {

// A static marker that the program's author wrote, as <sys/sdt.h> describes it in a note.
struct UsdtNote {
  std::string provider;
  std::string name;
  ElfAddress address;
  std::optional<ElfAddress> semaphore;  // A counter that tells the program to prepare arguments.
  std::string arguments;                // In the assembler's syntax: "-4@%edi 8@16(%rsp)".
};

std::vector<UsdtNote> read_usdt_notes(const elf::File& file);

}  // namespace unspool::probes
