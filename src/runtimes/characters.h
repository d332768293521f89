#pragma once

#include <cstdint>
#include <string>

#include "base/byte_reader.h"

namespace unspool::runtimes {

// Appends a runtime's characters to `text`, in UTF-8. `width` is the bytes in each: 1 for Latin-1,
// 2 for UTF-16 and 4 for UTF-32. Text of the width TEXT_AS_BYTES ends at its first zero byte.
void append_characters(std::string& text, ByteSpan piece, uint16_t width);

}  // namespace unspool::runtimes
