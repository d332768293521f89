#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <utility>

#include "probes/types/dwarf/reader.h"

namespace unspool::probes::dwarf {

// Finds the entries of global variables by address, on the caller's thread. A unit is indexed when
// it is first needed.
class Variables {
 public:
  // A symbol's value, and whether that is an offset in thread-local storage.
  using Key = std::pair<uint64_t, bool>;

  explicit Variables(const Reader& reader) : reader_(reader) {}

  std::optional<Die> in_unit(const Die& unit, Key key);
  std::optional<Die> anywhere(Key key);

 private:
  const Reader& reader_;
  absl::flat_hash_map<const void*, absl::flat_hash_map<Key, Die>> by_unit_;
};

}  // namespace unspool::probes::dwarf
