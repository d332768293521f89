#pragma once

#include <string>
#include <string_view>

namespace unspool {

// `text` with each control character and each byte of broken UTF-8 replaced by U+FFFD.
std::string printable(std::string_view text);

// Shell-style matching of the whole of `text`: *, ? and [set].
bool matches_glob(const std::string& pattern, const std::string& text);

}  // namespace unspool
