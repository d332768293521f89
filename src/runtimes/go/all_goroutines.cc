#include "runtimes/go/all_goroutines.h"

#include <elf.h>

#include <algorithm>
#include <array>

#include "base/units.h"

namespace unspool::runtimes::go {
namespace {

constexpr uint64_t kMostSearched = 16 * kMiB;

// Go puts the variables that hold pointers and start as zero in .bss, before the others.
std::pair<ElfAddress, uint64_t> zeroed_variables(const elf::File& file) {
  const auto section = std::ranges::find(file.sections(), ".bss", &elf::Section::name);
  if (section != file.sections().end()) return {section->address, section->size};
  for (const elf::Segment& segment : file.segments()) {
    if (segment.type != PT_LOAD || segment.memory_size <= segment.file_size) continue;
    const uint64_t start = segment.file_size / 8 * 8;
    return {segment.address + start, segment.memory_size - start};
  }
  return {};
}

// Returns the offset of the id if `address` is that of the main goroutine, whose id is one.
std::optional<size_t> id_offset_in_main(uint64_t address, const Memory& memory) {
  // Go 1.23 and 1.24 have the first, and the others the second. Where the id is the second, the
  // first is a pointer.
  constexpr std::array<size_t, 2> kOffsets{160, 152};
  const Bytes record = memory.bytes(address, kOffsets.front() + 8);
  // Its saved registers include a pointer to itself.
  if (address == 0 || number_at<uint64_t>(record, GoroutineLayout::kSelf) != address) {
    return std::nullopt;
  }
  for (const size_t offset : kOffsets) {
    if (number_at<uint64_t>(record, offset) == 1) return offset;
  }
  return std::nullopt;
}

}  // namespace

std::optional<GoroutineLayout> find_goroutines(const elf::File& file, uint64_t bias,
                                               const Memory& memory) {
  constexpr uint64_t kLargestCapacity = 1 << 28;
  constexpr uint64_t kLowestPointer = 1 << 20;
  const auto [start, size] = zeroed_variables(file);
  const Bytes variables = memory.bytes(start.value + bias, std::min(size, kMostSearched));
  for (size_t at = 0; at + 24 <= variables.size(); at += 8) {
    const auto [items, length, capacity] = number_at<std::array<uint64_t, 3>>(variables, at);
    // runtime.allgptr has the same pointer, and may be followed by numbers. But a slice that has
    // grown by appending has only a few times the room that it needs.
    if (items < kLowestPointer || items % 8 != 0 || length < 2 || length > capacity ||
        capacity > std::min(4 * length, kLargestCapacity)) {
      continue;
    }
    if (const auto id = id_offset_in_main(memory.pointer(items), memory)) {
      return GoroutineLayout{start + at, *id};
    }
  }
  return std::nullopt;
}

}  // namespace unspool::runtimes::go
