#pragma once

#include <cstdint>

#include "base/byte_reader.h"

namespace unspool::runtimes::hotspot {

// Reads the numbers that HotSpot packs into one to five bytes, in a coding that it calls UNSIGNED5.
class PackedNumbers {
 public:
  // From Java 20 the coding never uses a zero byte.
  PackedNumbers(ByteSpan bytes, int java_version)
      : reader_(bytes), excluded_(java_version >= 20 ? 1 : 0) {}

  bool ok() const { return reader_.ok(); }
  uint8_t byte() { return reader_.read<uint8_t>(); }

  uint32_t next() {
    constexpr int kLongest = 5;
    constexpr uint32_t kFirstWithMore = 192;
    uint32_t sum = 0;
    for (int index = 0; index < kLongest; ++index) {
      const uint32_t part = byte();
      sum += (part - excluded_) << (6 * index);
      if (part < kFirstWithMore) break;
    }
    return sum;
  }

  // The lowest bit is the sign. The result wraps around, so it can be added to an unsigned number.
  uint32_t next_signed() {
    const uint32_t value = next();
    return (value >> 1) ^ (0 - (value & 1));
  }

 private:
  ByteReader reader_;
  uint32_t excluded_;
};

}  // namespace unspool::runtimes::hotspot
