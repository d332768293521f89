#pragma once

#include <absl/container/flat_hash_set.h>

#include <optional>
#include <string>
#include <vector>

#include "base/log.h"
#include "elf/debug_files.h"
#include "symbols/dwarf/unit_cache.h"
#include "symbols/names_builder.h"

namespace unspool::symbols::dwarf {

// Answers from an object's DWARF, reading only the units that addresses fall in.
class Reader {
 public:
  // `holder` has the DWARF of `object`, and may be the same file.
  Reader(const elf::FilePtr& object, const elf::FilePtr& holder, elf::DebugFiles& debug_files,
         Log& log);

  // Appends the frames at `address`, innermost first; their text lasts until the next call. Where
  // there is a line but no function, that is one frame without a name.
  void look_up(ElfAddress address, std::vector<SourceFrame>& frames);

  // The function that is named by the call that returns there; empty if none is.
  std::string callee_returning_to(ElfAddress address);

  // As Symbolizer::checksums_at.
  std::vector<SourceChecksum> checksums_at(ElfAddress address);

  const std::string& supplement_path() const { return supplement_path_; }
  std::string find_package_path();

 private:
  void read_address_table(const elf::FilePtr& holder);
  void read_unlisted_units();
  std::optional<uint64_t> unit_at(uint64_t address);

  DebugFile file_;
  std::string supplement_path_;
  UnitCache cache_;
  RangeMap units_;
  absl::flat_hash_set<uint64_t> listed_units_;
  bool has_read_unlisted_units_ = false;
};

}  // namespace unspool::symbols::dwarf
