#include "formats/text_lines.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/units.h"

namespace unspool::formats {

constexpr size_t kLongestLine = 64 * kMiB;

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

bool TextLines::has_more() {
  if (piece_.empty()) piece_ = source_();
  return !piece_.empty();
}

bool TextLines::next() {
  if (last_ending_ == '\r' && has_more() && piece_.starts_with('\n')) piece_.remove_prefix(1);
  if (!has_more()) return false;
  ++number_;
  line_.clear();
  for (last_ending_ = 0; last_ending_ == 0 && has_more();) {
    const auto* const end =
        std::ranges::find_if(piece_, [](char c) { return c == '\n' || c == '\r'; });
    line_.append(piece_.begin(), end);
    if (end != piece_.end()) last_ending_ = *end;
    piece_ = {end + (last_ending_ == 0 ? 0 : 1), piece_.end()};
    if (line_.size() > kLongestLine) {
      throw Error(ErrorKind::bad_input, "line {} is longer than the limit of {}", number_,
                  format_size(kLongestLine));
    }
  }
  if (line_.find('\0') != std::string::npos) {
    throw Error(ErrorKind::bad_input, "line {} has zero bytes, as text in UTF-16 does", number_)
        .with_remedy("save it as UTF-8, or convert it: iconv -f UTF-16 -t UTF-8");
  }
  return true;
}

}  // namespace unspool::formats
