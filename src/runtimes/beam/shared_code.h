#pragma once

#include <optional>

#include "runtimes/beam/atoms.h"

namespace unspool::runtimes::beam {

// What we need of the code that BEAM generates as it starts, before that of any module. None of it
// has a symbol, so it is told by its instructions.
struct SharedCode {
  // Returns nothing if `block` is not the start of BEAM's first block of code, or if the code has
  // yet to be generated.
  static std::optional<SharedCode> find(uint64_t block, const Atoms& atoms, const Memory& memory);

  // The functions of the exit and of tracing come last, and are short.
  bool holds(uint64_t address) const { return address >= start && address < normal_exit + 1024; }

  uint64_t start = 0;
  uint64_t scheduler_start = 0;  // The loop that picks the next process, process_main.
  uint64_t scheduler_size = 0;
  uint64_t normal_exit = 0;   // Where a process's first function returns to.
  uint64_t active_index = 0;  // The variable that says which table of modules is in use.
  uint64_t resume_field = 0;  // Where a Process says what it is to run next.
};

}  // namespace unspool::runtimes::beam
