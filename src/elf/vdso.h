#pragma once

#include <string_view>

#include "base/byte_reader.h"

namespace unspool::elf {

constexpr std::string_view kVdsoPath = "[vdso]";

// The image that the running kernel gives every 64-bit process. Empty if it gives none.
ByteSpan own_vdso();

}  // namespace unspool::elf
