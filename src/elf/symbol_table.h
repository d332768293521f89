#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "elf/file.h"

namespace unspool::elf {

struct Symbol {
  std::string_view name;  // Without "@VERSION". Valid as long as its table.
  ElfAddress address;
  uint64_t size = 0;
  uint16_t section = 0;  // An index, or SHN_*.
  uint8_t type = 0;      // STT_*
  uint8_t binding = 0;   // STB_*
  // Kept for old programs only: "name@VERSION", where new ones link to "name@@VERSION".
  bool is_old_version = false;

  bool is_defined() const;
  bool is_function() const;  // Defined here, and plain or indirect.
  // Its address is that of a resolver, which returns the function to use.
  bool is_ifunc() const;
};

// One of a file's symbol tables, in the file's order. A missing or damaged one is empty, as is one
// with over 32 million symbols.
class SymbolTable {
 public:
  static SymbolTable read_full(const File& file);     // .symtab
  static SymbolTable read_dynamic(const File& file);  // .dynsym, even without section headers

  SymbolTable() = default;
  SymbolTable(SymbolTable&&) = default;
  SymbolTable& operator=(SymbolTable&&) = default;

  std::span<const Symbol> symbols() const { return symbols_; }
  auto begin() const { return symbols_.begin(); }
  auto end() const { return symbols_.end(); }
  bool empty() const { return symbols_.empty(); }

  // The first defined symbol of that name, preferring the current version. Searches linearly.
  const Symbol* find(std::string_view name) const;

 private:
  static SymbolTable read_section(const File& file, uint32_t type);
  static SymbolTable read_through_segments(const File& file);
  void parse(const File& file, FileOffset offset, uint64_t count);
  template <class Entry>
  void parse(std::span<const Entry> entries);
  void mark_old_versions(const File& file, FileOffset versions);

  Bytes strings_;
  std::vector<Symbol> symbols_;
};

}  // namespace unspool::elf
