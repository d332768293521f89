#pragma once

// Text as editors and other systems save it.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace unspool::formats {

// Nothing, unless `bytes` start with a UTF-16 byte order mark, as Windows PowerShell writes.
std::optional<std::string> utf8_from_utf16(std::string_view bytes);

// Without spaces, tabs, no-break spaces and byte order marks at either end.
std::string_view trim_blanks(std::string_view text);

// Trimmed lines, whether they end in LF, CRLF or CR.
class TextLines {
 public:
  explicit TextLines(std::string_view text);

  // Moves to the next line; false at the end.
  bool next();

  std::string_view line() const { return line_; }
  size_t number() const { return number_; }

 private:
  std::string_view rest_;
  std::string_view line_;
  char ending_;
  size_t number_ = 0;
};

}  // namespace unspool::formats
