#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "elf/file.h"

namespace unspool::symbols::dwarf {

// A section that is read piece by piece, so that its size costs nothing. A compressed one has to be
// read whole, which happens on first use. A missing one is empty.
class Section {
 public:
  Section(elf::FilePtr file, std::string_view name);

  uint64_t size();

  // The bytes from `offset`: at least `count`, unless the section ends first. They last until the
  // next call.
  ByteSpan peek(uint64_t offset, uint64_t count);

  // Exactly `count` bytes, or none.
  Bytes copy(uint64_t offset, uint64_t count);

  uint64_t number_at(uint64_t offset, uint8_t width);
  // Cut at 64 KiB.
  std::string string_at(uint64_t offset);

 private:
  struct Block {
    uint64_t number = UINT64_MAX;
    Bytes bytes;
  };

  // From `offset` to the end of its block, which is kept: tables are read in no order.
  ByteSpan rest_of_block(uint64_t offset);

  elf::FilePtr file_;
  const elf::Section* header_;
  bool is_compressed_ = false;
  bool is_decompressed_ = false;
  Bytes window_;
  uint64_t window_offset_ = 0;
  std::vector<Block> blocks_;
};

// A little-endian number of up to 8 bytes.
inline uint64_t read_number(ByteReader& reader, uint8_t width) {
  if (width == 4) return reader.read<uint32_t>();
  uint64_t value = 0;
  const ByteSpan bytes = reader.take(width);
  for (size_t i = bytes.size(); i-- > 0;) value = (value << 8) | bytes[i];
  return value;
}

}  // namespace unspool::symbols::dwarf
