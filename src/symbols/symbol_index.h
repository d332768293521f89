#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "elf/file.h"
#include "elf/symbol_table.h"

namespace unspool::symbols {

// Among the names of one address, whether `a` is the one that users know better than `b`: `read`
// rather than `__GI___libc_read`, `free` rather than `cfree`.
bool is_better_alias(const elf::Symbol& a, const elf::Symbol& b);

// The code symbols of an object and its debug files, by address.
class SymbolIndex {
 public:
  struct Entry {
    const elf::Symbol* symbol = nullptr;
    ElfAddress start;
    // For a symbol without a size, only a bound: the next symbol or the end of the section.
    ElfAddress end;
    uint32_t enclosing = kNone;     // The entry that this one lies within.
    bool is_exported_only = false;  // From .dynsym, which omits the functions around it.

    bool has_size() const { return symbol->size != 0; }
  };

  // `full` is a .symtab of `file`, or of a debug file with the same sections. One of each at most.
  void add_full(const elf::File& file, elf::SymbolTable full);
  void add_dynamic(const elf::File& file, elf::SymbolTable dynamic);
  // Call once, after adding.
  void finish();

  const Entry* find(ElfAddress address) const;
  // Every symbol that starts where `entry` does, if it has more than one name.
  std::span<const elf::Symbol* const> aliases_of(const Entry& entry) const;
  const elf::Symbol* find_by_name(std::string_view name) const;
  size_t size() const { return entries_.size(); }
  const elf::SymbolTable& dynamic() const { return dynamic_; }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  void add(const elf::File& file, const elf::SymbolTable& table, bool is_exported_only);

  elf::SymbolTable full_;
  elf::SymbolTable dynamic_;
  std::vector<Entry> entries_;
  std::vector<const elf::Symbol*> aliases_;  // By address.
};

}  // namespace unspool::symbols
