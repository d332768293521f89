#pragma once

#include <absl/functional/function_ref.h>
#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.h"

namespace unspool::probes::dwarf {

// A handle on one of libdw's debugging information entries, used on the caller's thread. Attributes
// are looked for in the entry's abstract origin and its declaration too, unless a method's name
// says "own".
class Die {
 public:
  explicit Die(const Dwarf_Die& raw) : raw_(raw) {}

  // Returns a key that is unique to this entry, even across files.
  const void* key() const { return raw_.addr; }
  Dwarf_Die* raw() const { return &raw_; }

  int tag() const { return dwarf_tag(&raw_); }
  std::string_view name() const { return text(DW_AT_name); }
  // Returns the name with its namespaces and classes. This is slow, as it searches the unit.
  std::string qualified_name() const;

  bool has_own(unsigned attribute) const { return dwarf_hasattr(&raw_, attribute) != 0; }
  std::optional<Dwarf_Attribute> attribute(unsigned name) const;
  std::optional<Dwarf_Attribute> own_attribute(unsigned name) const;
  std::string_view text(unsigned name) const;
  std::optional<uint64_t> number(unsigned name) const;
  bool flag(unsigned name) const;
  std::optional<Die> reference(unsigned name) const;

  // Returns the abstract entry that this entry is an instance of, or else this entry.
  Die origin() const;
  Die unit() const;
  std::vector<Die> children() const;
  // Visits descendants, parents first. `visit` returns whether to descend into an entry's children.
  void walk(absl::FunctionRef<bool(const Die&)> visit, int depth = 0) const;

  bool covers(ElfAddress address) const { return dwarf_haspc(&raw_, address.value) == 1; }
  std::optional<ElfAddress> entry() const;

 private:
  mutable Dwarf_Die raw_;  // libdw caches the abbreviation in it.
};

}  // namespace unspool::probes::dwarf
