#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace unspool::code {

// A source file's lines as compilers count them: from one, and whether they end in LF, CRLF or CR.
class SourceText {
 public:
  // Throws if it is UTF-16. It must be under 4 GiB.
  explicit SourceText(std::string bytes);

  std::string_view bytes() const { return bytes_; }
  // Of the bytes, in lowercase hex.
  const std::string& md5() const { return md5_; }

  size_t line_count() const { return starts_.size() - 1; }
  // Printable, with spaces for its tabs, and cut short if it is very long. Empty if there is none.
  std::string line(size_t number) const;

  // The last line of the function that begins at line `first`, as far as indentation tells, given
  // that it reaches line `known`.
  size_t end_of_function(size_t first, size_t known) const;

 private:
  std::string bytes_;
  std::string md5_;
  std::vector<uint32_t> starts_;  // Of each line, and then the end of the last.
};

}  // namespace unspool::code
