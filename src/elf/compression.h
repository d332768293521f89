#pragma once

#include "base/byte_reader.h"

namespace unspool::elf {

// Each gives no bytes for damaged input, or if the result would pass File::kMaxRead or be both over
// 16 MiB and over 256 times the input. Debug information shrinks by a factor of 3 to 20.

Bytes decompress_section(ByteSpan stored, bool is_64_bit);  // SHF_COMPRESSED: zlib or zstd.
Bytes decompress_zdebug(ByteSpan stored);                   // The older .zdebug_* sections.
Bytes decompress_xz(ByteSpan stored);                       // .gnu_debugdata.

}  // namespace unspool::elf
