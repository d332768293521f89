#include "runtimes/v8/positions.h"

namespace unspool::runtimes::v8 {
namespace {

// The lowest bit of such a number is its sign. Sums of them are left to wrap around.
uint64_t from_zigzag(uint64_t number) { return (number >> 1) ^ -(number & 1); }

}  // namespace

SourcePlace SourcePlace::decode(uint64_t bits) {
  const bool is_in_builtin = (bits & 1) != 0;
  return {is_in_builtin ? -1 : static_cast<int32_t>((bits >> 1) & 0x3fffffff) - 1,
          static_cast<int32_t>((bits >> 31) & 0xffff) - 1};
}

// Each entry is two differences from the one before. The first also has flags: in its low bits, or
// before V8 14 as its sign.
std::vector<Position> read_positions(ByteSpan table, bool has_breakable) {
  std::vector<Position> positions;
  uint64_t end = 0;  // One more than the offset, since the function's entry is at -1.
  uint64_t place = 0;
  for (ByteReader reader(table); !reader.at_end();) {
    end += reader.uleb() >> (has_breakable ? 2 : 1);
    place += from_zigzag(reader.uleb());
    if (!reader.ok() || end > INT32_MAX) return {};
    positions.push_back({static_cast<int32_t>(end) - 1, SourcePlace::decode(place)});
  }
  return positions;
}

std::vector<BaselineStep> read_baseline_steps(ByteSpan table, ByteSpan bytecode, ByteSpan sizes) {
  constexpr uint8_t kWidestPrefix = 1;  // The only other prefix is 0, for wide operands.
  const size_t kinds = sizes.size() / 3;
  ByteReader machine_sizes(table);
  std::vector<BaselineStep> steps{{0, -1}};
  uint64_t offset = machine_sizes.uleb();
  for (ByteReader bytecodes(bytecode); !machine_sizes.at_end(); offset += machine_sizes.uleb()) {
    steps.push_back({static_cast<int32_t>(offset), static_cast<int32_t>(bytecodes.position())});
    auto kind = bytecodes.read<uint8_t>();
    const size_t scale = kind <= kWidestPrefix ? kind + 1 : 0;
    if (scale != 0) kind = bytecodes.read<uint8_t>();
    if (kind >= kinds || offset > INT32_MAX) return {};
    bytecodes.skip(sizes[(scale * kinds) + kind] - 1U);
    if (!bytecodes.ok()) return {};
  }
  return steps;
}

void LineFinder::add(ByteSpan characters, uint16_t width) {
  constexpr uint16_t kLineSeparator = 0x2028;
  constexpr uint16_t kParagraphSeparator = 0x2029;
  for (size_t at = 0; at + width <= characters.size(); at += width) {
    const auto character =
        static_cast<uint16_t>(characters[at] | (width == 2 ? characters[at + 1] << 8 : 0));
    ++characters_;
    if (character == '\n' && previous_ == '\r') {
      starts_.back() = characters_;
    } else if (character == '\n' || character == '\r' || character == kLineSeparator ||
               character == kParagraphSeparator) {
      starts_.push_back(characters_);
    }
    previous_ = character;
  }
}

}  // namespace unspool::runtimes::v8
