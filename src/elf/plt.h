#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "elf/file.h"
#include "elf/symbol_table.h"

namespace unspool::elf {

// A stub that jumps to a function through the global offset table.
struct PltStub {
  ElfAddress address;
  uint64_t size = 0;
  std::string_view target;  // Points into the symbol table; empty for a local indirect function.
  ElfAddress resolver;      // For such a function, the address of its IFUNC symbol.
};

// Linkers order stubs as they please, so each is decoded to see which slot it jumps through.
std::vector<PltStub> find_plt_stubs(const File& file, const SymbolTable& dynamic_symbols);

}  // namespace unspool::elf
