#include "runtimes/v8/wasm_names.h"

#include "base/units.h"
#include "bpf/runtimes/walker.h"

namespace unspool::runtimes::v8 {
namespace {

// Reads only the start of each section that it passes over, since the code may be very large.
Bytes read_name_section(const Memory& memory, uint64_t address, uint64_t size) {
  constexpr uint64_t kModuleHeader = 8;
  constexpr uint64_t kLargestSection = 32 * kMiB;
  constexpr int kMostSections = 256;
  constexpr uint8_t kCustom = 0;
  constexpr std::string_view kName = "\4name";
  uint64_t offset = kModuleHeader;
  for (int sections = 0; offset < size && sections < kMostSections; ++sections) {
    const Bytes start = memory.bytes(address + offset, 16);
    ByteReader reader(start);
    const auto id = reader.read<uint8_t>();
    const uint64_t length = reader.uleb();
    if (!reader.ok() || length > size - offset) break;
    offset += reader.position();
    if (id == kCustom && length >= kName.size() && length <= kLargestSection &&
        as_text(reader.take(kName.size())) == kName) {
      return memory.bytes(address + offset + kName.size(), length - kName.size());
    }
    offset += length;
  }
  return {};
}

}  // namespace

absl::flat_hash_map<uint32_t, std::string> read_wasm_names(const Memory& memory, uint64_t address,
                                                           uint64_t size) {
  constexpr uint8_t kFunctionNames = 1;
  constexpr uint64_t kMostFunctions = 1'000'000;  // V8 allows no more.
  const Bytes section = read_name_section(memory, address, size);
  absl::flat_hash_map<uint32_t, std::string> names;
  for (ByteReader parts(section); !parts.at_end();) {
    const auto id = parts.read<uint8_t>();
    ByteReader part(parts.take(parts.uleb()));
    if (id != kFunctionNames) continue;
    for (uint64_t left = std::min(part.uleb(), kMostFunctions); left > 0 && !part.at_end();
         --left) {
      const auto index = static_cast<uint32_t>(part.uleb());
      const std::string_view name = as_text(part.take(part.uleb()));
      if (!name.empty()) names[index] = name.substr(0, abi::MAX_NAME_LENGTH);
    }
    break;
  }
  return names;
}

}  // namespace unspool::runtimes::v8
