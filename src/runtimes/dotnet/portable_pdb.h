#pragma once

#include "runtimes/dotnet/metadata.h"

namespace unspool::runtimes::dotnet {

// What an assembly and its PDB have in common.
using PdbId = std::array<uint8_t, 20>;

// Where the code from some offset on came from.
struct Line {
  uint32_t offset = 0;
  uint32_t line = 0;
};

struct MethodLines {
  std::string file;
  std::vector<Line> lines;  // In order of their offsets.

  // Returns zero if no line starts at or before the offset.
  uint32_t at(uint32_t offset) const;
};

bool has_id(const Metadata& pdb, const PdbId& id);

// Returns the lines of a method by their offsets in its intermediate language (IL).
MethodLines read_lines(const Metadata& pdb, uint32_t method_row);

}  // namespace unspool::runtimes::dotnet
