#pragma once

#include "runtimes/dotnet/source.h"

// Reads the debug information that the compilers keep, which says what each piece of a method's
// machine code was made from. `version` is that of .NET.
namespace unspool::runtimes::dotnet {

struct CodeOffset {
  uint32_t native = 0;
  uint32_t intermediate = 0;
};

// For a method that was compiled at run time.
std::vector<CodeOffset> read_compiled_offsets(const Source& debug_info, int version);

// For a method of a ReadyToRun image, given the section of debug information and the index of the
// method's function.
std::vector<CodeOffset> read_precompiled_offsets(const Source& section, uint32_t index,
                                                 int version);

}  // namespace unspool::runtimes::dotnet
