// What the allocator's trigger (memory.h) shares with user space.
#pragma once

#include "abi.h"

#ifdef __cplusplus
namespace unspool::abi {
#endif

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.

// A probe's cookie: what the function does with its arguments, or that this is a return.
enum allocator_cookie {
  SIZE_IS_ARG0 = 1,  // The size is the product of those that are marked.
  SIZE_IS_ARG1 = 2,
  SIZE_IS_ARG2 = 4,
  FREES_ARG0 = 8,
  RESULT_AT_ARG0 = 16,
  RETURNS_ARE_PROBED = 32,
  IS_RETURN = 64,
};

struct memory_settings {
  u32 interval;  // The mean number of bytes between samples.
  u8 counts_allocations;
  u8 keeps_live_blocks;
  u16 padding;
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
  u32 tid;
  u32 padding;
};

// NOLINTEND

#ifdef __cplusplus
}  // namespace unspool::abi
#endif
