#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "base/byte_reader.h"
#include "base/memory_map.h"
#include "base/unique_fd.h"

namespace unspool::kernel {

// Part of a segment, in words.
struct Allocation {
  uint32_t segment = 0;
  uint32_t start = 0;
  uint32_t size = 0;
};

// The memory that the kernel's tables and views are in: a few mapped arrays, added as they are
// needed, up to a budget. May be used from any thread, but only one may grow it.
class Arena {
 public:
  Arena(int segments_fd, uint64_t budget_bytes)
      : segments_fd_(segments_fd), budget_bytes_(budget_bytes) {}

  // Segments that it has already are kept.
  void set_budget(uint64_t bytes) { budget_bytes_ = bytes; }

  // Copies `bytes` in, if there is room without growing.
  std::optional<Allocation> store(ByteSpan bytes);

  // The memory is reused only once no walk can still be reading it.
  void release(Allocation allocation);

  // Adds a segment with room for at least `bytes`, which can take 15 ms. False if over the budget.
  bool grow(uint64_t bytes);

  uint64_t bytes() const;
  uint64_t free_bytes() const;

 private:
  struct Segment {
    UniqueFd fd;
    MemoryMap memory;
    std::map<uint32_t, uint32_t> free;  // Sizes by start.
  };

  void reclaim();

  int segments_fd_;
  std::atomic<uint64_t> budget_bytes_;
  mutable std::mutex mutex_;
  std::deque<Segment> segments_;
  std::deque<std::pair<uint64_t, Allocation>> released_;  // With the time of each.
  uint64_t bytes_ = 0;
  uint64_t used_bytes_ = 0;
};

}  // namespace unspool::kernel
