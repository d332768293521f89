// Defines what the allocator's trigger (memory.h) shares with user space. It is compiled as BPF C
// and as C++.
#pragma once

#include "abi.h"

#ifdef __cplusplus
namespace unspool::abi {
#endif

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.

// The bits of a probe's cookie, which say what the probed instruction does. One instruction can be
// both a function's entry and an exit from it.
enum allocator_cookie {
  // At an entry, these bits say what the function does with its arguments.
  SIZE_IS_ARG0 = 1 << 0,  // The size is the product of the marked arguments.
  SIZE_IS_ARG1 = 1 << 1,
  SIZE_IS_ARG2 = 1 << 2,
  COPIES_ARG0 = 1 << 3,  // Copies the string in argument 0; a size argument limits its length.
  FREES_ARG0 = 1 << 4,
  FREES_EVEN_ON_FAILURE = 1 << 5,
  // Argument 0 points to the block's address, both old and new. The result is an error code.
  BLOCK_IS_AT_ARG0 = 1 << 6,
  STAYS_IN_PLACE = 1 << 7,  // The result is the block's new size.
  TAKES_HEAP = 1 << 8,      // A heap comes first; argument 0 is the one after it.
  DESTROYS_HEAP = 1 << 9,
  SETS_DEFAULT_HEAP = 1 << 10,
  // At an entry, these bits say why no probe may see the call's end.
  FAILS_ONLY_FOR_THE_KERNEL = 1 << 11,  // Its returns are probed once memory runs short.
  MAY_END_UNSEEN = 1 << 12,

  // At an exit, these bits say how the function leaves.
  IS_RETURN = 1 << 13,
  IS_TAIL_CALL = 1 << 14,
  CALLEE_RETURNS_ARG0 = 1 << 15,  // A tail call to a function such as memset or memcpy.

  ALLOCATES = SIZE_IS_ARG0 | SIZE_IS_ARG1 | SIZE_IS_ARG2 | COPIES_ARG0,
};

struct memory_settings {
  u64 most_bytes;  // The largest single request that the kernel would grant.
  u32 interval;    // The mean number of bytes between samples.
  u8 page_shift;
  u8 counts_allocations;
  u8 keeps_live_blocks;
  u8 padding;
};

// Written by user space.
struct memory_switches {
  // This is set only while all the probes are attached, because a malloc must not be seen if its
  // free might be missed.
  u32 is_watched;
  u32 probes_every_return;  // Even FAILS_ONLY_FOR_THE_KERNEL functions have return probes.
};

// Written by the kernel.
struct memory_counters {
  u64 unfollowed_blocks;  // Sampled blocks that live_blocks had no room for.
  u64 is_memory_short;    // Some process has come close to a request that the kernel would refuse.
};

struct block_key {
  u64 space;  // As in stack_record.
  u64 address;
};

// A sampled block that has not been freed.
struct live_block {
  u64 stack;  // A stack_record's key.
  u64 bytes;  // The total size of all the blocks that this sample stands for.
  u64 time;
  u64 heap;  // Zero unless the block's heap can be destroyed as a whole.
  u32 tid;
  u32 padding;
};

// NOLINTEND

#ifdef __cplusplus
}  // namespace unspool::abi
#endif
