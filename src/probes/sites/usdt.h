#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "elf/file.h"
#include "probes/types/place.h"
#include "probes/types/registers.h"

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

// Parses a note's arguments. An operand that we don't understand gives an argument without a place.
Signature usdt_signature(std::string_view arguments, Architecture architecture);

}  // namespace unspool::probes
