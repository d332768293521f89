#include "base/text.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace unspool {
namespace {

// The length of the printable character that `text` starts with, or zero.
size_t printable_length(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  uint32_t code = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = (code << 6) | (next & 0x3f);
  }
  // The least for two bytes also rules out the C1 controls.
  constexpr std::array<uint32_t, 5> kLeast{0, 0, 0xa0, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= kLeast[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

}  // namespace

std::string printable(std::string_view text) {
  // Nearly every name is plain ASCII, and this test is vectorised.
  bool is_plain = true;
  for (const char c : text) is_plain &= c >= ' ' && c <= '~';
  if (is_plain) return std::string(text);

  std::string result;
  for (size_t good = 0; !text.empty();) {
    if (const size_t length = good < text.size() ? printable_length(text.substr(good)) : 0) {
      good += length;
      continue;
    }
    result += text.substr(0, good);
    if (good < text.size()) result += "\uFFFD";
    text.remove_prefix(std::min(good + 1, text.size()));
    good = 0;
  }
  return result;
}

bool matches_glob(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

}  // namespace unspool
