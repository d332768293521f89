#include "runtimes/characters.h"

#include <array>

#include "base/text.h"
#include "bpf/runtimes/abi.h"

namespace unspool::runtimes {
namespace {

void append_utf8(std::string& text, uint32_t point) {
  if (point > 0x10ffff || (point >= 0xd800 && point < 0xe000)) point = 0xfffd;
  const int tail = int{point >= 0x80} + int{point >= 0x800} + int{point >= 0x10000};
  constexpr std::array<uint32_t, 4> kLeads{0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(kLeads.at(tail) | (point >> (6 * tail)));
  for (int shift = 6 * (tail - 1); shift >= 0; shift -= 6) {
    text += static_cast<char>(0x80 | ((point >> shift) & 0x3f));
  }
}

}  // namespace

void append_characters(std::string& text, ByteSpan piece, uint16_t width) {
  if (width == abi::TEXT_AS_BYTES) {
    const std::string_view bytes = as_text(piece);
    text += printable(bytes.substr(0, bytes.find('\0')));
    return;
  }
  for (ByteReader reader(piece); !reader.at_end();) {
    uint32_t point = width == 4   ? reader.read<uint32_t>()
                     : width == 2 ? reader.read<uint16_t>()
                                  : reader.read<uint8_t>();
    if (width == 2 && point >> 10 == 0x36 && ByteReader(reader).read<uint16_t>() >> 10 == 0x37) {
      point = 0x10000 + ((point & 0x3ff) << 10) + (reader.read<uint16_t>() & 0x3ff);
    }
    append_utf8(text, point);
  }
}

}  // namespace unspool::runtimes
