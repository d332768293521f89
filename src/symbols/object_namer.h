#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/log.h"
#include "elf/debug_files.h"
#include "elf/file.h"
#include "symbols/names_builder.h"
#include "symbols/symbol_index.h"
#include "symbols/symbolizer.h"

namespace unspool::symbols {

// The indexes of `addresses` from lowest to highest, so that each part of a file is read once.
template <class Address>
std::vector<size_t> ascending_order(std::span<const Address> addresses) {
  std::vector<size_t> order(addresses.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return addresses[i]; });
  return order;
}

// Names the addresses of one object from the best of its sources.
class ObjectNamer {
 public:
  ObjectNamer(elf::FilePtr file, elf::DebugFiles& debug_files, Log& log);
  ~ObjectNamer();

  Names name(std::span<const ElfAddress> addresses);

  // Fills `frames`, whose text lasts until the next call, and returns Place::start.
  std::optional<ElfAddress> look_up(ElfAddress address, std::vector<SourceFrame>& frames);

  std::optional<ElfAddress> address_of(std::string_view symbol) const;
  Sources sources();

 private:
  struct Stub {
    ElfAddress start;
    ElfAddress end;
    std::string name;
  };

  void read_symbols();
  const SymbolIndex::Entry* symbol_at(ElfAddress address);
  const Stub* stub_at(ElfAddress address);
  std::vector<Stub> read_stubs() const;
  std::optional<ElfAddress> unwind_entry_at(ElfAddress address);

  elf::FilePtr file_;
  elf::FilePtr debug_file_;
  Sources sources_;
  SymbolIndex symbols_;
  std::optional<std::vector<Stub>> stubs_;
};

}  // namespace unspool::symbols
