#pragma once

#include <optional>

#include "bpf/runtimes/abi.h"
#include "elf/file.h"

namespace unspool::runtimes {

// An entry of the map by which bpf/runtimes/programs.h recognises an interpreter's process.
struct Program {
  abi::program_key key;
  abi::interpreter_program value;
};

// Makes the entry for processes that run `executable` with the runtime in `holder`, which is the
// same file or a library. Returns nothing if `executable` is a library, or gives no way to find
// `holder`.
std::optional<Program> describe_program(const elf::File& executable, const elf::File& holder,
                                        const abi::runtime& runtime);

}  // namespace unspool::runtimes
