#pragma once

#include <cstdint>
#include <optional>

#include "base/byte_reader.h"

namespace unspool::symbols::dwarf {

// What the sizes of values depend on.
struct Format {
  uint16_t version = 0;
  uint8_t offset_size = 4;
  uint8_t address_size = 8;

  bool operator==(const Format&) const = default;
};

// An attribute as stored. For DW_FORM_string, `number` is the reader's position at the text.
struct Value {
  uint16_t form = 0;  // DW_FORM_*; zero if the attribute is absent.
  uint64_t number = 0;

  explicit operator bool() const { return form != 0; }
};

// Reads the length that begins a unit or table, and notes its offset size in `format`.
uint64_t read_length(ByteReader& reader, Format& format);

std::optional<uint8_t> fixed_size(uint16_t form, Format format);

// An unknown form fails the reader.
Value read_value(ByteReader& reader, uint16_t form, Format format);

}  // namespace unspool::symbols::dwarf
