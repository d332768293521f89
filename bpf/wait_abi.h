// Defines what the scheduler's trigger (scheduler.h) shares with user space. It is compiled as BPF
// C and as C++.
#pragma once

#include "abi.h"

#ifdef __cplusplus
namespace unspool::abi {
#endif

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.

// A wait's kind is sent as its tally's tag. NO_WAIT marks time on the CPU that the clock missed
// (see wall_clock.h).
enum wait_kind { WAIT_SLEEP, WAIT_IO, WAIT_CPU, NO_WAIT };

// A wait shorter than this is added to a tally. A longer wait is sent as a record of its own, so
// that it keeps its position in time and user space may report part of it before it ends.
enum { LONG_WAIT_NS = 10 * 1000 * 1000 };

// This key stands for the stack of a thread that has yet to run. It can't clash with the key of a
// walked stack, which is always odd.
enum { NO_STACK_YET = 2 };

enum { RECORD_LONG_WAIT = RECORD_TRIGGER };

struct wait_settings {
  u64 shortest;
  u64 longest;
  u64 cgroup_id;    // The target's cgroup, if the target is one.
  u64 wall_period;  // The clock's period; zero unless `wall` is being recorded.
};

// A thread's latest wait, and its account of time on the CPU.
struct wait {
  u64 since;  // When the wait began; zero while the thread runs.
  u64 woken;  // When the thread woke and began to wait for a CPU; zero until then.
  u64 stack;  // A stack_record's key.
  u32 pid;
  u32 tid;
  u32 kind;
  u32 padding;
  u64 on_cpu_since;  // `unsampled` is up to date as of this time; zero during a wait.
  s64 unsampled;     // Time on the CPU that no sample has stood for yet.
};
ABI_SIZE(wait, 56);

// Reports one long wait, which ended at the header's time.
struct long_wait_record {
  struct record_header header;
  u64 since;
  u64 stack;
  u32 kind;
  u32 padding;
};

// The task iterator (waiting_threads.h) writes one of these records for each thread that was
// already off its CPU when the capture began.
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
