#pragma once

#include <optional>
#include <string>

#include "runtimes/memory.h"

namespace unspool::runtimes::beam {

// Reads the names of one process's atoms. The thread that handles records uses it.
class Atoms {
 public:
  // Looks for the table among the emulator's variables, since it may have no symbol.
  static std::optional<Atoms> find(ByteSpan variables, int release, Memory memory);

  static bool is_atom(uint64_t term) { return (term & 0x3f) == 0xb && term >> 32 == 0; }
  // Returns nothing if the term is not an atom, or can't be read.
  std::optional<std::string> name_of(uint64_t term) const;

 private:
  Atoms(uint64_t pages, int release, Memory memory)
      : pages_(pages), release_(release), memory_(memory) {}

  uint64_t pages_;
  int release_;
  Memory memory_;
};

}  // namespace unspool::runtimes::beam
