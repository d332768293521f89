#include "formats/text_lines.h"

#include <iconv.h>

#include <algorithm>
#include <array>

#include "base/error.h"

namespace unspool::formats {

std::optional<std::string> utf8_from_utf16(std::string_view bytes) {
  if (!bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff")) return std::nullopt;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    throw Error::from_errno("can't convert from UTF-16").with_remedy("save the file as UTF-8");
  }
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = const_cast<char*>(bytes.data());  // iconv does not write to it.
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) {
    throw Error(ErrorKind::bad_input, "the UTF-16 text is damaged at byte {}",
                bytes.size() - in_left);
  }
  text.resize(text.size() - out_left);
  return text;
}

std::string_view trim_blanks(std::string_view text) {
  // Ctrl-Z ends some files from DOS tools.
  static constexpr std::array<std::string_view, 7> kBlanks{" ",    "\t",     "\r",    "\f",
                                                           "\x1a", "\u00a0", "\ufeff"};
  for (size_t size = 0; size != text.size();) {
    size = text.size();
    for (const std::string_view blank : kBlanks) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

TextLines::TextLines(std::string_view text)
    : rest_(text), ending_(text.substr(0, text.size() - 1).find('\n') == text.npos ? '\r' : '\n') {}

bool TextLines::next() {
  if (rest_.empty()) return false;
  const size_t end = std::min(rest_.find(ending_), rest_.size());
  line_ = rest_.substr(0, end);
  if (line_.ends_with('\n')) line_.remove_suffix(1);
  line_ = trim_blanks(line_);
  rest_.remove_prefix(std::min(end + 1, rest_.size()));
  ++number_;
  return true;
}

}  // namespace unspool::formats
