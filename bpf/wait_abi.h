// What the scheduler's trigger (scheduler.h) shares with user space.
#pragma once

#include "abi.h"

#ifdef __cplusplus
namespace unspool::abi {
#endif

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.

// Sent as a tally's tag. The last is time on the CPU that the clock missed (wall_clock.h).
enum wait_kind { WAIT_SLEEP, WAIT_IO, WAIT_CPU, NO_WAIT };

// A shorter wait is summed with its like. A longer one is sent by itself, so that it keeps its
// place in time and user space may report part of it before it ends.
enum { LONG_WAIT_NS = 10 * 1000 * 1000 };

// Stands for the stack of a thread that has yet to run. The keys of walks are odd.
enum { NO_STACK_YET = 2 };

enum { RECORD_LONG_WAIT = RECORD_TRIGGER };

struct wait_settings {
  u64 shortest;
  u64 longest;
  u64 cgroup_id;    // If the target is a cgroup.
  u64 wall_period;  // The clock's; zero without `wall`.
};

// A thread's latest wait, and its account of time on the CPU.
struct wait {
  u64 since;  // Zero while it runs.
  u64 woken;  // When it began to wait for a CPU instead; zero until then.
  u64 stack;  // A stack_record's key.
  u32 pid;
  u32 tid;
  u32 kind;
  u32 padding;
  u64 on_cpu_since;  // Time on the CPU until then is in `unsampled`. Zero while it waits.
  s64 unsampled;     // Time on the CPU that no sample has stood for yet.
};
ABI_SIZE(wait, 56);

// It ended at the header's time.
struct long_wait_record {
  struct record_header header;
  u64 since;
  u64 stack;
  u32 kind;
  u32 padding;
};

// A thread that was off its CPU before we began, from the task iterator.
struct waiting_thread {
  u64 task;  // Its key in the map of waits.
  struct wait wait;
  char comm[COMM_SIZE];
  u32 outcome;  // WALK_HANDED_OFF if `registers` are to be walked from.
  u32 kernel_frame_count;
  u64 thread_pointer;
  struct registers registers;
  u64 kernel_frames[MAX_KERNEL_FRAMES];
};

// NOLINTEND

#ifdef __cplusplus
}  // namespace unspool::abi
#endif
