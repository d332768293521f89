#include "runtimes/dotnet/code_offsets.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "base/units.h"

namespace unspool::runtimes::dotnet {
namespace {

constexpr size_t kLargestTable = 256 * kKiB;
constexpr int kFirstVersionWithPackedOffsets = 10;

// Reads bits, the lowest of each byte first. Past the end it gives zeros.
class BitReader {
 public:
  explicit BitReader(ByteSpan bytes) : bytes_(bytes) {}

  bool ok() const { return position_ <= 8 * bytes_.size(); }
  size_t bytes_used() const { return (position_ + 7) / 8; }
  void align() { position_ = 8 * bytes_used(); }

  uint32_t bits(uint32_t count) {
    uint32_t value = 0;
    for (uint32_t bit = 0; bit < std::min(count, 32U); ++bit, ++position_) {
      value |= (uint32_t{number_at<uint8_t>(bytes_, position_ / 8)} >> position_ % 8 & 1) << bit;
    }
    return value;
  }

  // Each nibble has three bits of the number, highest first, and one that says if more follow.
  uint32_t number() {
    uint32_t value = 0;
    for (uint32_t nibble = 8; nibble >= 8;) {
      nibble = bits(4);
      value = value << 3 | (nibble & 7);
    }
    return value;
  }

 private:
  ByteSpan bytes_;
  size_t position_ = 0;
};

std::vector<CodeOffset> read_table(const Source& source, uint64_t start, int version) {
  // The lowest three values stand for the epilogue, the prologue, and code that has no source.
  constexpr uint32_t kPrologue = 1;
  constexpr uint32_t kFirstOffset = 3;
  const Bytes sizes = source(start, 24);
  BitReader header(sizes);
  uint32_t size = header.number();
  if (size == UINT32_MAX) {  // A profiler has rewritten the method. Its own table comes second.
    size = header.number();
    header.number();
  }
  header.number();  // The size of the table of variables.

  const Bytes table = source(start + header.bytes_used(), std::min<size_t>(size, kLargestTable));
  BitReader reader(table);
  const uint32_t count = reader.number();
  const bool is_packed = version >= kFirstVersionWithPackedOffsets;
  const uint32_t native_bits = is_packed ? reader.number() + 1 : 0;
  const uint32_t intermediate_bits = is_packed ? reader.number() + 1 : 0;
  if (is_packed) reader.align();

  std::vector<CodeOffset> offsets;
  for (uint32_t i = 0, native = 0; i < count; ++i) {
    // Each entry also has some flags, which say why it was made.
    if (is_packed) reader.bits(2);
    native += is_packed ? reader.bits(native_bits) : reader.number();
    const uint32_t intermediate = is_packed ? reader.bits(intermediate_bits) : reader.number();
    if (!is_packed) reader.number();
    if (!reader.ok()) break;
    if (intermediate >= kFirstOffset) offsets.push_back({native, intermediate - kFirstOffset});
    if (intermediate == kPrologue && offsets.empty()) offsets.push_back({native, 0});
  }
  return offsets;
}

// Reads a number of a ReadyToRun image, whose lowest bits say how many bytes it has.
uint32_t read_number(const Source& source, uint64_t& offset) {
  Bytes bytes = source(offset, 5);
  const int size = std::min(std::countr_one(number_at<uint8_t>(bytes, 0)) + 1, 5);
  bytes.resize(static_cast<size_t>(size));
  offset += bytes.size();
  bytes.resize(8);
  return static_cast<uint32_t>(number_at<uint64_t>(bytes, 0) >> (size == 5 ? 8 : size));
}

// The array is sparse. It has an offset for each 16 elements, and there a binary tree of those.
std::optional<uint64_t> find_element(const Source& array, uint32_t index) {
  constexpr uint32_t kBlock = 16;
  uint64_t blocks = 0;
  const uint32_t header = read_number(array, blocks);
  if (index >= header >> 2) return std::nullopt;
  const size_t width = size_t{1} << (header & 3);
  Bytes entry = array(blocks + (index / kBlock * width), width);
  entry.resize(4);
  uint64_t node = blocks + number_at<uint32_t>(entry, 0);
  for (uint32_t bit = kBlock / 2; bit > 0; bit /= 2) {
    uint64_t left = node;
    const uint32_t value = read_number(array, left);
    if ((value & 3) == 0) return value >> 2 == index % kBlock ? std::optional(left) : std::nullopt;
    const bool goes_right = (index & bit) != 0;
    if ((value & (goes_right ? 2 : 1)) == 0) return std::nullopt;
    node = goes_right ? node + (value >> 2) : left;
  }
  return node;
}

}  // namespace

std::vector<CodeOffset> read_compiled_offsets(const Source& debug_info, int version) {
  constexpr uint8_t kHasPatchpoints = 1;
  constexpr uint8_t kHasRichInfo = 2;
  const auto word_at = [&](uint64_t offset) {
    return uint64_t{number_at<uint32_t>(debug_info(offset, 4), 0)};
  };
  const auto flags = number_at<uint8_t>(debug_info(0, 1), 0);
  uint64_t start = 1;
  if ((flags & kHasPatchpoints) != 0) {
    // The count of locals is followed by five more words, and then by one for each local.
    start += version < 10 ? 8 : 16;
    start += 4 * (6 + word_at(start));
  }
  if ((flags & kHasRichInfo) != 0) start += 4 + word_at(start);
  return read_table(debug_info, start, version);
}

std::vector<CodeOffset> read_precompiled_offsets(const Source& section, uint32_t index,
                                                 int version) {
  const std::optional<uint64_t> element = find_element(section, index);
  if (!element) return {};
  // A method may share the table of an earlier one.
  uint64_t own = *element;
  const uint32_t distance = read_number(section, own);
  return read_table(section, distance == 0 ? own : *element - distance, version);
}

}  // namespace unspool::runtimes::dotnet
