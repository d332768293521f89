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

// This key stands for the stack of a thread that has yet to run. It can't clash with the key of a
// walked stack, which is always odd.
enum { NO_STACK_YET = 2 };

enum {
  RECORD_LONG_WAIT = RECORD_TRIGGER,
  RECORD_LOCK_WAIT,  // This and the next are lock_records.
  RECORD_LOCK_WAKE,
  RECORD_RUN,
  RECORD_GROUP_EXIT,  // This and the next are exit_records.
  RECORD_THREAD_END,
};

struct wait_settings {
  u64 shortest;
  u64 longest;
  // A wait shorter than this is added to a tally. A longer wait is sent as a record of its own, so
  // that it keeps its position in time and user space may report part of it before it ends.
  u64 long_wait;
  u64 wall_period;  // The clock's period; zero unless `wall` is being recorded.
  // The process whose critical path is wanted; zero if none is, and PID_LIMIT if those of calls
  // are.
  u32 path_pid;
  u8 counts_waits;  // `off-cpu` or `wall` is being recorded.
  u8 names_wakers;  // Their waits are to have causes.
  u8 follows_locks;
  u8 padding;
};

// ---- Telling interrupts from threads: see interrupts.h ----

enum landmark_kind {
  LANDMARK_NONE,
  LANDMARK_TIMER,  // This and the next two say what an interrupt is for.
  LANDMARK_DISK,
  LANDMARK_NETWORK,
  LANDMARK_LOOPBACK,     // It receives what this machine has sent to itself.
  LANDMARK_HANDLER,      // Everything that it calls is a hard interrupt's work.
  LANDMARK_SOFT,         // Everything that it calls is a soft interrupt's work.
  LANDMARK_SOFT_ENABLE,  // It runs the soft interrupts that the current thread has just raised.
};

// A kernel function that shows what a stack is doing.
struct landmark {
  u64 start;
  u32 size;
  u32 kind;
};

enum { MAX_LANDMARKS = 128, LANDMARK_BITS = 1 << 14, BYTES_PER_LANDMARK_BIT = 256 };

static inline u64 landmark_bit(u64 address) {
  return address / BYTES_PER_LANDMARK_BIT % LANDMARK_BITS;
}

struct landmarks {
  struct landmark all[MAX_LANDMARKS];  // In order of address. Any unused ones come first.
  // The bit of every address in a landmark is set, which spares most others the search.
  u64 nearby[LANDMARK_BITS / 64];
};

// ---- What is kept for each thread ----

// A thread's latest wait, and its account of time on the CPU.
struct wait {
  u64 since;     // When the wait began; zero while the thread runs.
  u64 woken;     // When the thread woke and began to wait for a CPU; zero until then.
  u64 stack;     // A stack_record's key.
  u64 cpu_time;  // How much the thread had used when the wait began.
  u32 pid;
  u32 tid;
  u32 kind;
  u32 is_uninterruptible;
  u64 on_cpu_since;  // `unsampled` is up to date as of this time; zero during a wait.
  s64 unsampled;     // Time on the CPU that no sample has stood for yet.
};
ABI_SIZE(wait, 64);

enum lock_kind {
  LOCK_NONE,
  LOCK_SOME_FUTEX,   // Only the waiter's frames can tell whether it is a lock.
  LOCK_MUTEX_FUTEX,  // It is waited for in a way that only mutexes are.
  LOCK_KERNEL_MUTEX,
  LOCK_KERNEL_SEMAPHORE,
  LOCK_ADDRESS_SPACE,
};

struct lock {
  u64 address;
  u32 kind;
  u32 is_timed;
};

// A run is one stay of a thread on a CPU.
struct run_id {
  u64 start;  // Zero for a run that was under way when the capture began.
  u32 task;   // Tells apart runs that start together. It is zero unless the thread is a target.
  u32 tid;
};

// `task` is the address of a task_struct.
static inline u32 short_id_of(u64 task) { return (u32)(task >> 6) | 1; }

struct waker {
  u64 time;  // Zero if the waker was not seen.
  u64 stack;
  struct run_id run;
  u32 releases_lock;
  u32 padding;
};

// What is kept for a thread besides its `wait`, if causes are wanted.
struct wait_details {
  u64 run_start;
  u64 throttled;        // How long its cgroups had been throttled when it began to wait for a CPU.
  struct lock awaited;  // What its latest wait is for.
  struct lock kernel_lock;  // What it is trying to take, whether or not it has had to sleep yet.
  struct waker announced;   // Who has begun to wake it.
  struct waker waker;       // Who ended its latest wait.
};
ABI_SIZE(wait_details, 128);

// ---- Records ----

// Reports one long wait, which ended at the header's time.
struct long_wait_record {
  struct record_header header;
  u64 since;
  u64 stack;
  u64 cause;  // A stack_record's key, or zero.
  u32 cause_tid;
  u32 kind;
};

// The header's thread has begun to wait for a lock, or has been woken from that wait.
struct lock_record {
  struct record_header header;
  struct lock lock;
  u64 task;  // Its key in the map of waits.
  u64 since;
  u64 stack;
  u64 holder;  // The stack that released the lock; zero if the wait ended in some other way.
  u32 holder_tid;
  u32 padding;
};

// A run starts at the header's time. The record describes the wait before it.
struct run_record {
  struct record_header header;
  struct run_id previous;  // The thread's run that ended as the wait began.
  u64 since;
  u64 stack;
  struct waker waker;  // For a thread's first run, the thread that made it.
  u64 rival;           // The key of the name of whatever had the CPU meanwhile, or zero.
  u32 rival_tid;
  u16 kind;
  u16 was_uninterruptible;
  struct lock awaited;
};

struct exit_record {
  struct record_header header;
  struct run_id run;
};

// The task iterator (waiting_threads.h) writes one of these records for each thread that was
// already off its CPU when the capture began.
struct waiting_thread {
  u64 task;  // Its key in the map of waits.
  struct wait wait;
  struct lock awaited;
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
