#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "symbols/dwarf/debug_file.h"

namespace unspool::symbols::dwarf {

// Where a split unit's parts start in its file. In a .dwo they all start at zero.
struct Contributions {
  uint64_t info = 0;
  uint64_t abbrev = 0;
  uint64_t str_offsets = 0;
  uint64_t rnglists = 0;
};

// An entry's place in a file's .debug_info.
struct Reference {
  DebugFile* file = nullptr;
  uint64_t offset = 0;
};

// The bytes of one unit, and the meaning of the values in them.
class Unit {
 public:
  enum class Extent : uint8_t { root_only, all };

  // `file` must outlive the unit. A damaged unit has no entries.
  Unit(DebugFile& file, const UnitHeader& header, Extent extent);
  // A split unit, which takes its addresses from `skeleton`'s file.
  Unit(DebugFile& file, const UnitHeader& header, const Contributions& parts, const Unit& skeleton);

  DebugFile& file() const { return *file_; }
  const UnitHeader& header() const { return header_; }
  const Abbreviations& abbreviations() const { return *abbreviations_; }
  const Entry& root() const { return root_; }
  uint64_t dwo_id() const;
  size_t bytes() const { return bytes_.size() + abbreviations_->bytes() + sizeof *this; }

  // Positions count from the start of the unit's header.
  ByteReader reader_at(uint64_t position) const;
  Entry entry_at(uint64_t position) const;
  bool holds(Reference reference) const {
    return reference.file == file_ && reference.offset - header_.offset < header_.size;
  }

  std::string text(Value value) const;
  uint64_t address(Value value) const;
  std::optional<Reference> reference(Value value) const;
  // Replaces `out` with the ranges of the entry's code that the linker kept. Each range that is
  // read costs one from `budget`: entries may share lists, which would else take quadratic time.
  void read_ranges(const Entry& entry, std::vector<Range>& out, uint64_t& budget) const;

 private:
  void load(uint64_t size, uint64_t abbreviations_base);
  uint64_t indexed_address(uint64_t index) const;
  void add_old_range_list(uint64_t offset, std::vector<Range>& out, uint64_t& budget) const;
  void add_range_list(uint64_t offset, std::vector<Range>& out, uint64_t& budget) const;

  DebugFile* file_;
  DebugFile* linked_file_;  // The skeleton's, for a split unit.
  UnitHeader header_;
  Bytes bytes_;
  std::shared_ptr<const Abbreviations> abbreviations_;
  Entry root_;

  uint64_t base_address_ = 0;
  uint64_t addr_base_ = 0;
  uint64_t str_offsets_base_ = 0;
  uint64_t rnglists_base_ = 0;
  uint64_t ranges_start_ = 0;  // What plain offsets of range lists count from.
};

}  // namespace unspool::symbols::dwarf
