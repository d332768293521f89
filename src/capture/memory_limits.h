#pragma once

#include <cstdint>
#include <functional>

namespace unspool::capture {

// The shares of a session that has to keep to a budget however long it runs.
struct MemoryLimits {
  uint64_t table_bytes = 0;       // Unwind tables and views, in the kernel.
  uint64_t frame_info_bytes = 0;  // Call-frame information, for walks in user space.
  uint64_t stack_bytes = 0;       // Stacks that the kernel refers to by key.
  uint64_t recording_bytes = 0;   // Past this, the recording should be taken.
  uint64_t copy_bytes = 0;        // Copies of files that may be overwritten before they are named.
  // Whether the process can grow by so much. Stacks and samples can't be had again, so they may
  // pass their shares for as long as it can. It is called on the collection thread.
  std::function<bool(uint64_t bytes)> can_grow_by;
};

// What a session holds, as far as its owner can't measure that.
struct MemoryUse {
  uint64_t kernel_bytes = 0;
  uint64_t copy_bytes = 0;
  bool is_recording_full = false;
};

}  // namespace unspool::capture
