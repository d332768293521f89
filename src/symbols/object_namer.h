#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/log.h"
#include "elf/debug_files.h"
#include "elf/file.h"
#include "elf/go_table.h"
#include "symbols/names_builder.h"
#include "symbols/symbol_index.h"
#include "symbols/symbolizer.h"
#include "unwind/frame_rules.h"

namespace unspool::symbols {

namespace dwarf {
class Reader;
}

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

  // These three are as the Symbolizer's.
  std::string callee_at(ElfAddress call);
  std::optional<Extent> extent_at(ElfAddress address);
  std::vector<SourceChecksum> checksums_at(ElfAddress address);

  // Fills `frames`, whose text lasts until the next call, and returns NamedAddress::start. For
  // folded code, they are those of whichever function the debug info describes.
  std::optional<ElfAddress> look_up(ElfAddress address, std::vector<SourceFrame>& frames);

  std::optional<ElfAddress> address_of(std::string_view symbol) const;
  Sources sources();
  const elf::FilePtr& debug_file() const { return debug_file_; }

 private:
  struct Stub {
    ElfAddress start;
    ElfAddress end;
    std::string name;
    std::string target;  // The name without its mark.
  };

  // The functions that were folded into one symbol's code.
  struct Folded {
    std::vector<const elf::Symbol*> symbols;
    std::vector<std::string> names;
    std::string any_name;
    std::string any_system_name;
    bool share_lines = false;
  };

  void read_symbols();
  const Folded* folded_at(ElfAddress address);
  void add_readings(const Folded& folded, ElfAddress address, size_t index, NamesBuilder& builder);
  const Stub* stub_called_at(ElfAddress call);
  dwarf::Reader* debug_info();
  std::optional<ElfAddress> look_up_go(ElfAddress address, std::vector<SourceFrame>& frames) const;
  const SymbolIndex::Entry* symbol_at(ElfAddress address);
  const Stub* stub_at(ElfAddress address);
  std::vector<Stub> read_stubs() const;
  std::optional<unwind::AddressRange> unwind_range_at(ElfAddress address);
  std::optional<ElfAddress> unwind_entry_at(ElfAddress address);

  elf::FilePtr file_;
  elf::DebugFiles* debug_files_;
  Log* log_;
  elf::FilePtr debug_file_;
  Sources sources_;
  SymbolIndex symbols_;
  std::optional<elf::GoTable> go_table_;
  // Each of these is read when it is first needed.
  std::optional<bool> linker_can_fold_;
  std::map<ElfAddress, Folded> folded_;  // By start, for each symbol with aliases that was met.
  std::optional<std::vector<Stub>> stubs_;
  std::unique_ptr<dwarf::Reader> debug_info_;
  std::optional<std::vector<unwind::AddressRange>> unwind_ranges_;
};

}  // namespace unspool::symbols
