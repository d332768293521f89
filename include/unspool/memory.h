#pragma once

#include <cstdint>
#include <functional>

namespace unspool {

// The shares of a Profiler that has to keep to a budget however long it runs, as `agent` does.
struct MemoryLimits {
  uint64_t table_bytes = 128U << 20;       // Unwind tables and views, in the kernel.
  uint64_t frame_info_bytes = 128U << 20;  // Call-frame information, for walks in user space.
  uint64_t stack_bytes = UINT64_MAX;       // Stacks that the kernel refers to by key.
  uint64_t recording_bytes = UINT64_MAX;   // Past this, a profile should be taken.
  uint64_t copy_bytes = 16U << 20;         // Copies of files that may be overwritten before naming.
  // Says whether the process can grow by so much. Stacks and samples can't be had again, so they
  // may pass their shares for as long as it can. It is called on the collection thread. If it is
  // empty, the shares are hard limits.
  std::function<bool(uint64_t bytes)> can_grow_by;
  // Says whether so many more bytes of symbols may be held. It may be called on several threads.
  std::function<bool(uint64_t bytes)> has_room_for_symbols;
};

// What a Profiler holds, as far as its owner can't measure that.
struct MemoryUse {
  uint64_t kernel_bytes = 0;
  uint64_t copy_bytes = 0;
  bool is_recording_full = false;  // It has passed MemoryLimits::recording_bytes.
  uint64_t symbol_files = 0;       // How many files are held open for their symbols.
};

}  // namespace unspool
