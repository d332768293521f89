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

// A part of one segment of the arena. `start` and `size` are in 32-bit words.
struct Allocation {
  uint32_t segment = 0;
  uint32_t start = 0;
  uint32_t size = 0;
};

// Allocates the memory that holds the kernel's tables and views. The memory is a few mapped BPF
// arrays, the segments, which are added as they are needed, up to a budget.
//
// Any thread may use it, and `mutex_` guards its state. The table thread stores tables in it, and
// the collection thread stores views. Only the table thread may call grow().
class Arena {
 public:
  Arena(int segments_fd, uint64_t budget_bytes)
      : segments_fd_(segments_fd), budget_bytes_(budget_bytes) {}

  // Segments that already exist are kept, even if they exceed the new budget.
  void set_budget(uint64_t bytes) { budget_bytes_ = bytes; }

  // Copies `bytes` into the arena. Returns nothing if no segment has room; this never adds one.
  std::optional<Allocation> store(ByteSpan bytes);

  // The memory is reused only once no walk can still be reading it.
  void release(Allocation allocation);

  // Adds a segment with room for at least `bytes`, which can take 15 ms. Returns false if the
  // budget or the kernel does not allow it.
  bool grow(uint64_t bytes);

  uint64_t bytes() const;
  uint64_t free_bytes() const;

 private:
  struct Segment {
    UniqueFd fd;
    MemoryMap memory;
    std::map<uint32_t, uint32_t> free;  // The size of each free range, by its start.
  };

  void reclaim();

  int segments_fd_;
  std::atomic<uint64_t> budget_bytes_;
  mutable std::mutex mutex_;
  std::deque<Segment> segments_;
  std::deque<std::pair<uint64_t, Allocation>> released_;  // With the time of each release.
  uint64_t bytes_ = 0;
  uint64_t used_bytes_ = 0;
};

}  // namespace unspool::kernel
