// What the allocator's trigger (memory.h) shares with user space.
#pragma once

#include "abi.h"

#ifdef __cplusplus
namespace unspool::abi {
#endif

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.

// A probe's cookie. One instruction can be both a function's entry and a way out of it.
enum allocator_cookie {
  // At an entry, what the function does with its arguments.
  SIZE_IS_ARG0 = 1 << 0,  // The size is the product of those that are marked.
  SIZE_IS_ARG1 = 1 << 1,
  SIZE_IS_ARG2 = 1 << 2,
  COPIES_ARG0 = 1 << 3,  // It is a string. An argument that is marked as a size limits its length.
  FREES_ARG0 = 1 << 4,
  FREES_EVEN_ON_FAILURE = 1 << 5,
  BLOCK_IS_AT_ARG0 = 1 << 6,  // That points to the old and new blocks. The result is an error code.
  STAYS_IN_PLACE = 1 << 7,    // The result is the block's new size.
  TAKES_HEAP = 1 << 8,        // The heap comes first, and the other arguments count from after it.
  DESTROYS_HEAP = 1 << 9,
  SETS_DEFAULT_HEAP = 1 << 10,
  // At an entry, how the call's end will be known if not by a probe.
  FAILS_ONLY_FOR_THE_KERNEL = 1 << 11,  // Its returns are probed once memory runs short.
  MAY_END_UNSEEN = 1 << 12,

  // At a way out.
  IS_RETURN = 1 << 13,
  IS_TAIL_CALL = 1 << 14,
  CALLEE_RETURNS_ARG0 = 1 << 15,  // As memset and memcpy do.

  ALLOCATES = SIZE_IS_ARG0 | SIZE_IS_ARG1 | SIZE_IS_ARG2 | COPIES_ARG0,
};

struct memory_settings {
  u64 most_bytes;  // That the kernel would give to one request.
  u32 interval;    // The mean number of bytes between samples.
  u8 page_shift;
  u8 counts_allocations;
  u8 keeps_live_blocks;
  u8 padding;
};

// Written by user space.
struct memory_switches {
  // Set only while all the probes are attached: a malloc must not be seen if its free might not be.
  u32 is_watched;
  u32 probes_every_return;  // Also those of functions that FAILS_ONLY_FOR_THE_KERNEL marks.
};

// Written by the kernel.
struct memory_counters {
  u64 unfollowed_blocks;  // That live_blocks had no room for.
  u64 is_memory_short;    // Some process has come close to a request that the kernel would refuse.
};

struct block_key {
  u64 space;  // As in stack_record.
  u64 address;
};

// A sampled block that has not been freed.
struct live_block {
  u64 stack;  // A stack_record's key.
  u64 bytes;  // Of all the blocks that it stands for.
  u64 time;
  u64 heap;  // Zero unless it is in one that can be destroyed as a whole.
  u32 tid;
  u32 padding;
};

// NOLINTEND

#ifdef __cplusplus
}  // namespace unspool::abi
#endif
