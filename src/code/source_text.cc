#include "code/source_text.h"

#include <md5.h>

#include <algorithm>
#include <array>

#include "base/byte_reader.h"
#include "base/error.h"
#include "base/text.h"

namespace unspool::code {

SourceText::SourceText(std::string bytes) : bytes_(std::move(bytes)) {
  constexpr std::string_view kByteOrderMark = "\ufeff";
  if (bytes_.find('\0') != std::string::npos) {
    throw Error(ErrorKind::bad_input, "it has zero bytes, as text in UTF-16 does")
        .with_remedy("save it as UTF-8");
  }
  std::array<char, MD5_DIGEST_STRING_LENGTH> hex{};
  md5_ = MD5Data(as_bytes(bytes_).data(), bytes_.size(), hex.data());

  starts_.push_back(bytes_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  for (uint32_t next = starts_[0] + 1; next <= bytes_.size(); ++next) {
    const char last = bytes_[next - 1];
    const bool ends_line = last == '\n' || (last == '\r' && bytes_[next] != '\n');
    if (ends_line || next == bytes_.size()) starts_.push_back(next);
  }
}

std::string SourceText::line(size_t number) const {
  constexpr size_t kLongest = 400;
  constexpr size_t kTabWidth = 4;
  if (number == 0 || number > line_count()) return "";
  std::string_view raw = bytes().substr(starts_[number - 1], starts_[number] - starts_[number - 1]);
  raw = raw.substr(0, raw.find_last_not_of(" \t\f\r\n") + 1);
  std::string shown;
  for (const char letter : raw.substr(0, kLongest)) {
    if (letter == '\t') {
      shown.append(kTabWidth - (shown.size() % kTabWidth), ' ');
    } else if (letter != '\f') {
      shown += letter;
    }
  }
  return printable(shown) + (raw.size() > kLongest ? "..." : "");
}

size_t SourceText::end_of_function(size_t first, size_t known) const {
  if (first == 0 || first > known || known > line_count()) return known;
  const size_t own_indent = line(first).find_first_not_of(' ');
  std::string text = line(known);
  const auto opened = std::ranges::count(text, '{');
  const bool may_be_closed =
      known > first || (opened > 0 && opened == std::ranges::count(text, '}'));
  if (may_be_closed && text.find_first_not_of(' ') <= own_indent) return known;
  size_t last = known;
  for (size_t number = known + 1; number <= line_count(); ++number) {
    text = line(number);
    if (text.empty()) continue;
    const size_t indent = text.find_first_not_of(' ');
    if (indent <= own_indent) {
      const bool closes = text[indent] == '}' || text.substr(indent) == "end";
      return indent == own_indent && closes ? number : last;
    }
    last = number;
  }
  return last;
}

}  // namespace unspool::code
