#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <vector>

#include "base/units.h"

namespace unspool {

// Reserves room that is about to be filled from the start. Faulting in a large buffer page by page
// takes longer than reading a file into it, so this asks for huge pages.
template <class T>
void reserve_to_fill(std::vector<T>& buffer, size_t count) {
  constexpr uintptr_t kHugePage = 2 * kMiB;
  buffer.reserve(count);
  auto* const bytes = reinterpret_cast<uint8_t*>(buffer.data());
  const size_t skipped = -reinterpret_cast<uintptr_t>(bytes) % kHugePage;
  if (count * sizeof(T) < skipped + kHugePage) return;
  madvise(bytes + skipped, ((count * sizeof(T)) - skipped) & -kHugePage, MADV_HUGEPAGE);
}

inline std::vector<uint8_t> bytes_to_fill(size_t size) {
  std::vector<uint8_t> bytes;
  reserve_to_fill(bytes, size);
  bytes.resize(size);
  return bytes;
}

}  // namespace unspool
