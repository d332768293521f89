#include "runtimes/v8/heap.h"

#include <algorithm>
#include <vector>

#include "base/units.h"
#include "runtimes/characters.h"

namespace unspool::runtimes::v8 {
namespace {

bool visit_flat(const Memory& memory, uint64_t address, uint64_t size, uint16_t width,
                const Heap::CharacterVisitor& visit) {
  constexpr uint64_t kChunk = 256 * kKiB;
  Bytes buffer;
  for (uint64_t done = 0; done < size; done += kChunk) {
    const uint64_t wanted = std::min(size - done, kChunk);
    const ByteSpan chunk = memory.read_into(buffer, address + done, wanted);
    if (chunk.size() != wanted) return false;
    visit(chunk, width);
  }
  return true;
}

}  // namespace

uint16_t Heap::type_of(uint64_t value) const {
  return type_by_map(abi::v8_is_object(value) ? field(value, 0) : 0);
}

uint16_t Heap::type_by_map(uint64_t map) const {
  if (!abi::v8_is_object(map)) return abi::V8_NO_TYPE;
  const Bytes type = memory_.bytes(map - 1 + walker().map_type, sizeof(uint16_t));
  return type.empty() ? uint16_t{abi::V8_NO_TYPE} : number_at<uint16_t>(type, 0);
}

Bytes Heap::bytes_of(uint64_t array, uint64_t start) const {
  const uint64_t length = abi::v8_is_object(array) ? field(array, 8) : 0;
  const bool is_integer = static_cast<uint32_t>(length) == 0;
  if (!is_integer || length >> 32 > 4 * kMiB) return {};
  return memory_.bytes(array - 1 + start, length >> 32);
}

bool Heap::visit_characters(uint64_t string, uint64_t most, const CharacterVisitor& visit) const {
  constexpr int kMostParts = 1 << 16;
  struct Part {
    uint64_t string = 0;
    uint64_t first = 0;
    uint64_t most = UINT64_MAX;
  };
  std::vector<Part> pending{{string}};
  for (int parts = 0; !pending.empty() && most != 0; ++parts) {
    const Part part = pending.back();
    pending.pop_back();
    const uint16_t type = type_of(part.string);
    if ((type & abi::V8_NOT_STRING) != 0 || parts == kMostParts) return false;
    const auto inner = [&](uint64_t offset) { return field(part.string, offset); };
    const uint64_t length =
        std::min<uint64_t>({static_cast<uint32_t>(inner(walker().string_length)), part.most, most});
    uint64_t characters = part.string - 1 + walker().string_data;
    switch (type & (abi::V8_UNCACHED | abi::V8_REPRESENTATION)) {
      case abi::V8_THIN:
        pending.push_back({inner(walker().thin_actual), part.first, length});
        continue;
      case abi::V8_SLICED:
        pending.push_back(
            {inner(walker().sliced_parent), inner(walker().sliced_offset) >> 32, length});
        continue;
      case abi::V8_CONS:
        pending.push_back({inner(walker().cons_second)});
        pending.push_back({inner(walker().cons_first)});
        continue;
      case abi::V8_EXTERNAL: characters = inner(walker().external_data); break;
      case abi::V8_SEQUENTIAL: break;
      default: return false;
    }
    const uint16_t width = (type & abi::V8_ONE_BYTE) != 0 ? 1 : 2;
    if (!visit_flat(memory_, characters + (part.first * width), length * width, width, visit))
      return false;
    most -= length;
  }
  return true;
}

std::string Heap::name_in(uint64_t string) const {
  std::string name;
  const auto append = [&](ByteSpan characters, uint16_t width) {
    append_characters(name, characters, width);
  };
  return visit_characters(string, abi::MAX_NAME_LENGTH, append) ? name : std::string();
}

}  // namespace unspool::runtimes::v8
