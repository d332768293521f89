#include "runtimes/cpython/line_table.h"

namespace unspool::runtimes::cpython {
namespace {

// In 3.9 the table is pairs of steps, in bytes and in lines, each leading to the start of a line.
int64_t search_lnotab(ByteReader table, int64_t line, int64_t offset) {
  while (!table.at_end()) {
    offset -= table.read<uint8_t>();
    if (offset < 0) break;
    line += table.read<int8_t>();
  }
  return line;
}

// In 3.10 the table is pairs of a length in bytes, and the step to the line of those bytes.
int64_t search_ranges(ByteReader table, int64_t line, int64_t offset) {
  constexpr int8_t kNoLine = -128;
  while (!table.at_end()) {
    offset -= table.read<uint8_t>();
    const auto step = table.read<int8_t>();
    if (step != kNoLine) line += step;
    if (offset < 0) return step != kNoLine && table.ok() ? line : 0;
  }
  return 0;
}

// Reads a number that has six bits in each byte, with the sign in the lowest bit.
int64_t read_signed(ByteReader& table) {
  uint32_t value = 0;
  for (uint32_t shift = 0; shift < 32; shift += 6) {
    const uint32_t byte = table.read<uint8_t>();
    value |= (byte & 63) << shift;
    if ((byte & 64) == 0) break;
  }
  return (value & 1) != 0 ? -int64_t{value >> 1} : int64_t{value >> 1};
}

// From 3.11 only an entry's first byte has its top bit set. It holds the entry's form and length.
int64_t search_locations(ByteReader table, int64_t line, int64_t offset) {
  constexpr int kOneLine = 10;  // This and the next two forms step by 0, 1 and 2.
  constexpr int kNoColumns = 13;
  constexpr int kNoLocation = 15;
  while (!table.at_end()) {
    const int head = table.read<uint8_t>();
    if (head < 128) continue;
    const int form = (head >> 3) & 15;
    if (form >= kOneLine && form != kNoLocation) {
      line += form < kNoColumns ? form - kOneLine : read_signed(table);
    }
    offset -= 2 * int64_t{(head & 7) + 1};
    if (offset < 0) return form != kNoLocation && table.ok() ? line : 0;
  }
  return 0;
}

}  // namespace

uint32_t line_of(int minor, ByteSpan table, uint32_t first_line, int32_t position) {
  if (position < 0) return first_line;  // The function has yet to start.
  const ByteReader reader(table);
  const int64_t line = minor == 9    ? search_lnotab(reader, first_line, position)
                       : minor == 10 ? search_ranges(reader, first_line, 2 * int64_t{position})
                                     : search_locations(reader, first_line, position);
  return line > 0 && line <= UINT32_MAX ? static_cast<uint32_t>(line) : 0;
}

}  // namespace unspool::runtimes::cpython
