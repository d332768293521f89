#pragma once

#include <compare>
#include <cstdint>
#include <utility>

namespace unspool {

// A position in one address space. Converting to another takes a mapping or a segment.
template <class Space>
struct Address {
  uint64_t value = 0;

  Address() = default;
  explicit constexpr Address(uint64_t position) : value(position) {}

  auto operator<=>(const Address&) const = default;
  constexpr Address operator+(uint64_t bytes) const { return Address(value + bytes); }
  constexpr Address operator-(uint64_t bytes) const { return Address(value - bytes); }
  constexpr uint64_t operator-(Address other) const { return value - other.value; }

  template <class Hash>
  friend Hash AbslHashValue(Hash hash, Address address) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), address.value);
  }
};

using RuntimeAddress = Address<struct RuntimeSpace>;  // In a running process or kernel.
using ElfAddress = Address<struct ElfSpace>;          // As the object's symbols and DWARF count.
using FileOffset = Address<struct FileSpace>;         // Bytes from the start of the file.

}  // namespace unspool
