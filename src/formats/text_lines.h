#pragma once

// Text as editors and other systems save it.

#include <cstddef>
#include <string>
#include <string_view>

#include "formats/source.h"

namespace unspool::formats {

// Without spaces, tabs, no-break spaces and byte order marks at either end.
std::string_view trim_blanks(std::string_view text);

// Trimmed lines of UTF-8, whether they end in LF, CRLF or CR.
class TextLines {
 public:
  explicit TextLines(Source source) : source_(std::move(source)) {}
  explicit TextLines(std::string_view text) : TextLines(from_memory(text)) {}

  // Moves to the next line; false at the end. Throws if the text is UTF-16, or a line is too long.
  bool next();

  std::string_view line() const { return trim_blanks(line_); }
  size_t number() const { return number_; }

 private:
  // Whether there is any text left, in which case some of it is in `piece_`.
  bool has_more();

  Source source_;
  std::string_view piece_;
  std::string line_;
  char last_ending_ = '\n';
  size_t number_ = 0;
};

}  // namespace unspool::formats
