#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "symbols/dwarf/abbreviations.h"
#include "symbols/dwarf/form.h"
#include "symbols/dwarf/range_map.h"
#include "symbols/dwarf/section.h"

namespace unspool::symbols::dwarf {

struct UnitHeader {
  uint64_t offset = 0;  // In .debug_info.
  uint64_t size = 0;    // With the header.
  uint64_t root = 0;    // From `offset`.
  Format format;
  uint8_t type = 0;  // DW_UT_*
  uint64_t abbreviations = 0;
  uint64_t dwo_id = 0;
};

// The DWARF sections of one file.
class DebugFile {
 public:
  enum class Kind : uint8_t { whole, split };  // A split file is a .dwo or a .dwp.

  DebugFile(const elf::FilePtr& file, Kind kind);

  std::optional<UnitHeader> header_at(uint64_t offset);
  const std::vector<uint64_t>& unit_offsets();
  std::optional<uint64_t> unit_around(uint64_t offset);
  std::shared_ptr<const Abbreviations> abbreviations_at(uint64_t offset, Format format);

  // Linkers leave the debug information of code that they discard, with its addresses set to 0, 1
  // or -1. Near 0 those would shadow real functions.
  bool is_live(Range range) const { return code_.contains(range.start) && range.start < range.end; }

  Section info;
  Section abbrev;
  Section str;
  Section str_offsets;
  Section rnglists;
  Section ranges;
  Section addr;
  Section line;
  Section line_str;
  // The file that dwz moved shared entries and strings to.
  std::shared_ptr<DebugFile> supplement;

 private:
  Range code_;
  std::optional<std::vector<uint64_t>> unit_offsets_;
  // After dwz or link-time optimisation, many units share one table.
  std::shared_ptr<const Abbreviations> last_abbreviations_;
};

}  // namespace unspool::symbols::dwarf
