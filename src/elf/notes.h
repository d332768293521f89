#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_reader.h"

namespace unspool::elf {

class File;

// Points into the bytes that it was parsed from.
struct Note {
  std::string_view owner;  // "GNU", "stapsdt"
  uint32_t type = 0;
  ByteSpan content;
};

// The notes before the first damaged one. `alignment` is that of their section or segment.
std::vector<Note> parse_notes(ByteSpan bytes, uint64_t alignment = 4);

// Each gives the GNU build ID in lowercase hex; empty if there is none of 1 to 64 bytes.
std::string build_id_in(ByteSpan notes, uint64_t alignment = 4);
std::string find_build_id(const File& file);

std::string to_hex(ByteSpan bytes);

}  // namespace unspool::elf
