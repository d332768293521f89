#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace unspool {

using Bytes = std::vector<uint8_t>;
using ByteSpan = std::span<const uint8_t>;

// Reads little-endian values from bytes that anyone may have written. A read past the end yields
// zeros and makes ok() false for good, so a parser checks once per record, not once per field.
class ByteReader {
 public:
  ByteReader() = default;
  explicit ByteReader(ByteSpan bytes) : bytes_(bytes) {}

  bool ok() const { return ok_; }
  bool at_end() const { return position_ == bytes_.size(); }
  size_t position() const { return position_; }
  size_t remaining() const { return bytes_.size() - position_; }

  void fail() {
    ok_ = false;
    position_ = bytes_.size();
  }

  void seek(uint64_t position) {
    if (ok_ && position <= bytes_.size()) {
      position_ = position;
    } else {
      fail();
    }
  }

  ByteSpan take(uint64_t size) {
    if (size > remaining()) {
      fail();
      return {};
    }
    position_ += size;
    return bytes_.subspan(position_ - size, size);
  }

  void skip(uint64_t size) { take(size); }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  T read() {
    T value{};
    if (const ByteSpan bytes = take(sizeof value); !bytes.empty()) {
      std::memcpy(&value, bytes.data(), sizeof value);
    }
    return value;
  }

  uint64_t uleb() { return leb(false); }
  int64_t sleb() { return static_cast<int64_t>(leb(true)); }

  // Text up to a NUL, which is consumed too.
  std::string_view c_string() {
    const std::string_view rest(reinterpret_cast<const char*>(bytes_.data()) + position_,
                                remaining());
    const size_t length = rest.find('\0');
    if (length == std::string_view::npos) {
      fail();
      return {};
    }
    position_ += length + 1;
    return rest.substr(0, length);
  }

 private:
  uint64_t leb(bool is_signed) {
    uint64_t value = 0;
    for (uint64_t shift = 0; !at_end();) {
      const uint8_t byte = bytes_[position_++];
      if (shift < 64) value |= uint64_t{byte & 0x7fU} << shift;
      shift += 7;
      if (byte & 0x80) continue;
      if (is_signed && (byte & 0x40) && shift < 64) value |= ~uint64_t{0} << shift;
      return value;
    }
    fail();
    return 0;
  }

  ByteSpan bytes_;
  size_t position_ = 0;
  bool ok_ = true;
};

// Zero if it does not lie wholly within `bytes`.
template <class Number>
Number number_at(ByteSpan bytes, size_t offset) {
  ByteReader reader(bytes);
  reader.seek(offset);
  return reader.read<Number>();
}

inline ByteSpan as_bytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

inline std::string_view as_text(ByteSpan bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace unspool
