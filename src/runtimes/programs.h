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

// For processes that run `executable` with the interpreter of the file `holder`, which is the same
// file or a library. None if `executable` is a library, or gives no way to find `holder`.
std::optional<Program> describe_program(const elf::File& executable, const elf::File& holder,
                                        const abi::runtime& runtime);

}  // namespace unspool::runtimes
