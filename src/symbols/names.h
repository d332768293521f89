#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/address.h"

namespace unspool::symbols {

// Names and paths are as the object spells them: pass them through printable() before showing them.
struct Function {
  std::string name;         // As display_name() gives it.
  std::string system_name;  // As in the object, if that differs.
  std::string file;         // Of the lines in its frames; empty if unknown.
  uint32_t start_line = 0;
  std::string home_file;  // The file that defines it, if that is another.
};

struct FunctionLine {
  uint32_t function = 0;  // An index into Names::functions.
  uint32_t line = 0;      // Zero if unknown.
  uint32_t column = 0;
  uint32_t discriminator = 0;  // Tells apart the basic blocks of one line, as DWARF has it.
};

// One of several functions that the linker folded into the code at an address.
struct Reading {
  std::vector<FunctionLine> frames;
  bool is_described = false;  // The debug info there is this function's.
};

// What is known about one address.
struct NamedAddress {
  // Innermost first: all but the last were inlined. Empty if the address has no name.
  std::vector<FunctionLine> frames;
  // Where the last frame's symbol starts, or, without one, the unwind entry around the address.
  std::optional<uint64_t> start;
  // Empty unless the code is folded. The last of `frames` is then named after all of these.
  std::vector<Reading> readings;
};

// The code that one symbol, stub or unwind entry covers. A compiler may split a function in
// several.
struct Extent {
  ElfAddress start;
  ElfAddress end;
  std::string symbol;  // As in the object; empty if there is none.
};

// What a source file held when it was compiled.
struct SourceChecksum {
  std::string path;
  std::string md5;  // In lowercase hex.
};

// The answer to a batch of addresses.
struct Names {
  std::vector<Function> functions;      // Each once.
  std::vector<NamedAddress> addresses;  // In the order asked.

  const Function& function(const FunctionLine& frame) const { return functions[frame.function]; }
};

}  // namespace unspool::symbols
