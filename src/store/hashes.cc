#include "store/hashes.h"

#include <fmt/core.h>
#include <sha2.h>

#include <algorithm>
#include <array>

namespace unspool::store {

std::string short_hash(std::string_view data) {
  std::array<char, SHA256_DIGEST_STRING_LENGTH> hex{};
  SHA256Data(as_bytes(data).data(), data.size(), hex.data());
  return {hex.data(), 32};
}

std::string file_hash(const elf::File& file) {
  const uint64_t part = std::min<uint64_t>(4096, file.size());
  std::string data;
  for (const uint64_t offset : {uint64_t{0}, file.size() - part}) {
    const Bytes bytes = file.read(FileOffset(offset), part);
    data.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  for (int shift = 56; shift >= 0; shift -= 8) data += static_cast<char>(file.size() >> shift);
  return short_hash(data);
}

std::string uuid_from(std::string_view seed) {
  const std::string hex = short_hash(seed);
  return fmt::format("{}-{}-4{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(13, 3),
                     hex.substr(17, 3), hex.substr(20));
}

}  // namespace unspool::store
