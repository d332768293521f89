#include "runtimes/snapshot.h"

#include <algorithm>

namespace unspool::runtimes {

void Snapshot::read(uint64_t address, std::span<uint8_t> out) {
  constexpr uint64_t kPageSize = 4096;
  constexpr size_t kMostPages = 16384;
  constexpr int64_t kReadsPerPage = 100;  // That is about what the system call costs.
  while (!out.empty()) {
    if (--reads_left_ <= 0) {
      std::ranges::fill(out, 0);
      return;
    }
    if (pages_.size() >= kMostPages) pages_.clear();
    const uint64_t offset = address % kPageSize;
    const auto [page, is_new] = pages_.try_emplace(address - offset);
    // Following a null pointer is how most walks end.
    if (is_new && address >= kPageSize) {
      page->second = memory_.bytes(address - offset, kPageSize);
      reads_left_ -= kReadsPerPage;
    }
    const size_t size = std::min(out.size(), kPageSize - offset);
    if (page->second.size() == kPageSize) {
      std::ranges::copy(ByteSpan(page->second).subspan(offset, size), out.begin());
    } else {
      std::ranges::fill(out.first(size), 0);
    }
    address += size;
    out = out.subspan(size);
  }
}

}  // namespace unspool::runtimes
