#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <list>
#include <optional>
#include <string>

#include "symbols/dwarf/line_table.h"
#include "symbols/dwarf/outline.h"
#include "symbols/dwarf/split_units.h"
#include "symbols/dwarf/unit.h"

namespace unspool::symbols::dwarf {

struct FunctionName {
  std::string text;
  bool is_linkage_name = false;  // Otherwise it is as in the source, with its scopes.
  uint32_t start_line = 0;
  std::string file;  // That defines it; empty if unknown.
};

// A unit with what has been worked out about it so far. It does not move.
class OpenUnit {
 public:
  OpenUnit(DebugFile& file, const UnitHeader& header, SplitUnits& split_units);
  OpenUnit(const OpenUnit&) = delete;
  OpenUnit& operator=(const OpenUnit&) = delete;

  // The split unit if there is one, or else the unit itself.
  const Unit& entries() const { return split_ ? split_->unit : unit_; }
  bool is_split() const { return split_.has_value(); }
  const Outline& outline() { return outline_ ? *outline_ : outline_.emplace(entries()); }
  LineTable& lines() { return lines_ ? *lines_ : lines_.emplace(unit_); }
  const InlineTree& inlines_of(uint64_t function);

  const FunctionName* find_name(Reference function) const;
  const FunctionName& keep_name(Reference function, FunctionName name);

  size_t bytes() const;

 private:
  Unit unit_;
  std::optional<SplitUnit> split_;
  std::optional<Outline> outline_;
  std::optional<LineTable> lines_;
  std::optional<InlineTree> last_inlines_;
  absl::node_hash_map<std::pair<DebugFile*, uint64_t>, FunctionName> names_;
  size_t name_bytes_ = 0;
};

// The units that were used last, within a budget.
class UnitCache {
 public:
  explicit UnitCache(SplitUnits split_units) : split_units_(std::move(split_units)) {}

  // Null if there is no unit at `offset`. The result lasts until trim().
  OpenUnit* open(DebugFile& file, uint64_t offset);
  // Drops the least recently used, but none that was opened since the last call.
  void trim();

  const SplitUnits& split_units() const { return split_units_; }

 private:
  using Key = std::pair<DebugFile*, uint64_t>;

  struct Slot {
    Slot(Key slot_key, const UnitHeader& header, SplitUnits& split_units)
        : key(slot_key), unit(*key.first, header, split_units) {}

    Key key;
    OpenUnit unit;
    size_t counted_bytes = 0;
    bool is_fresh = false;
  };

  SplitUnits split_units_;
  std::list<Slot> slots_;  // The most recently used first.
  absl::flat_hash_map<Key, std::list<Slot>::iterator> by_key_;
  size_t bytes_ = 0;
};

}  // namespace unspool::symbols::dwarf
