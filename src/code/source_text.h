#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace unspool::code {

// The lines of a source file as compilers count them, whether they end in LF, CRLF or CR. Each is
// printable, has spaces for its tabs, and is cut short if it is very long. Throws if it is UTF-16.
std::vector<std::string> split_source(std::string_view text);

// The last line of the function that begins at line `first`, as far as indentation tells, given
// that it reaches line `known`. Lines count from one.
size_t last_line_of(const std::vector<std::string>& lines, size_t first, size_t known);

}  // namespace unspool::code
