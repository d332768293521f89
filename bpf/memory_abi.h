// Defines what the allocator's trigger (memory.h) shares with user space and with the sampler in
// preload/. It is compiled as BPF C and as C++.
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

  // The function is mmap, munmap or mremap, as its other bits tell. Its exits have this bit too.
  IS_FOR_MAPPINGS = 1 << 16,
  IS_GO_MALLOC = 1 << 17,  // The function is Go's mallocgc, which never fails.
  // The probe is one that a sampler fires. The lower bits are then an index into sampler_probes.
  IS_SAMPLER_PROBE = 1 << 18,

  ALLOCATES = SIZE_IS_ARG0 | SIZE_IS_ARG1 | SIZE_IS_ARG2 | COPIES_ARG0,
};

// Whether a call to mmap asks for memory, rather than for a file or for mere address space.
static inline bool maps_memory(u64 rights, u64 flags) {
  enum { WRITE = 2, ANONYMOUS = 0x20, NO_RESERVE = 0x4000 };
  return (rights & WRITE) != 0 && (flags & (ANONYMOUS | NO_RESERVE)) == ANONYMOUS;
}

// A process's breakpoints are in two channels, which are shut and opened separately. Mappings are
// far rarer than blocks, and so can usually be followed without a break.
enum breakpoint_channel { CHANNEL_BLOCKS, CHANNEL_MAPPINGS, CHANNEL_COUNT };

struct memory_settings {
  u64 most_bytes;  // The largest single request that the kernel would grant.
  u32 interval;    // The mean number of bytes between the samples that breakpoints take.
  u8 page_shift;
  u8 follows_frees;
  u8 has_budgets;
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
  u64 lost_changes;     // Frees and the like that found no room in the ring.
  u64 is_memory_short;  // Some process has come close to a request that the kernel would refuse.
};

enum { RECORD_BLOCK = RECORD_TRIGGER, RECORD_BUDGET_SPENT };

// What a block_record says. A sampler's probe has the record's fields as its arguments, in the
// order in which they are named here.
enum block_change {
  BLOCK_ALLOCATED,  // address, size, weight
  RANGE_MAPPED,     // address, size, weight
  BLOCK_FREED,      // address
  BLOCK_KEPT,       // address: the thread's latest BLOCK_FREED was a resize, which has failed.
  BLOCK_IN_HEAP,    // address, and in `size` the mimalloc heap that it belongs to
  HEAP_DESTROYED,   // address
  RANGE_UNMAPPED,   // address, size
  RANGE_REMAPPED,   // address, size, and the old ones in `weight` and `stack`
};

static inline bool is_sample(u32 change) { return change <= RANGE_MAPPED; }

// Says how a change was seen. A RECORD_BUDGET_SPENT has the origin of the hits that will
// follow it, and its channel in `address`.
enum block_origin {
  FROM_SAMPLER,
  FROM_BREAKPOINT,
  FROM_METERED_BREAKPOINT,  // The process's progress was being measured at the time.
  FROM_SHUT_BREAKPOINT,     // The breakpoint is on its way out, and only its frees are reported.
};

struct block_record {
  struct record_header header;
  u64 address;
  u64 size;
  u64 weight;  // The total size of all the blocks that this sample stands for.
  u64 stack;   // A stack_record's key.
  u32 change;
  u32 origin;
};

// Where an argument of a sampler's probe is: at offset + base + index * scale, or in the memory at
// that address. `base` and `index` count the words of pt_regs.
struct probe_operand {
  u64 offset;
  u8 base;
  u8 has_base;
  u8 index;
  u8 scale;  // Zero if there is no index.
  u8 is_in_memory;
  u8 bytes;  // Zero if the probe has no such argument.
  u8 padding[2];
};

enum { SAMPLER_ARGUMENTS = 4, MAX_SAMPLER_PROBES = 1024 };

struct sampler_probe {
  struct probe_operand arguments[SAMPLER_ARGUMENTS];
  u64 change;
};

enum { METERED_TICKS = 400 };
// How far ahead of the clock a budget's `paid_until` may be, in nanoseconds.
#define BUDGET_CREDIT 500000000ULL
// What a hit adds to `paid_until` until its cost has been measured. A hit with a very deep stack
// costs tens of times the usual, and even then the budget must run out, which starts the measuring.
#define FIRST_CHARGE 1000000U

// What one channel of one process may still spend on breakpoints. Its key is budget_key().
struct breakpoint_budget {
  u64 paid_until;  // The time by which the hits so far are within their share of it.
  u32 charge;      // What a hit adds to that.
  u32 origin;      // A block_origin, which is that of the hits to come.
  u64 metered_at;  // When metering last ended.
  u64 is_spent;    // User space has been told so.
  // These count while the origin is FROM_METERED_BREAKPOINT, which ends after METERED_TICKS.
  u64 hits;
  u64 ticks;
  u64 own_ticks;  // The ticks that found the process at its own work, and not in a trap.
};

static inline u32 budget_key(u32 pid, u32 channel) { return (pid * CHANNEL_COUNT) + channel; }

// NOLINTEND

#ifdef __cplusplus
}  // namespace unspool::abi
#endif
