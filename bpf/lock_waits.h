// Works out which lock a wait is for, and reports such waits as they begin and end. A thread's
// saved registers say which system call it is in, which spares every other thread the cost of a
// system-call tracepoint. The programs here run in a thread that has found a kernel lock taken, and
// the rest in the scheduler's tracepoints.
#pragma once

#include "targets.h"
#include "waits.h"

#if UNSPOOL_X86
enum { SYSTEM_CALL_FUTEX = 202, SYSTEM_CALL_EXIT_GROUP = 231 };
#define SYSTEM_CALL_NUMBER orig_ax
#define FUTEX_ADDRESS di
#define FUTEX_COMMAND si
#define FUTEX_VALUE dx
#define FUTEX_TIMEOUT r10
#else
enum { SYSTEM_CALL_FUTEX = 98, SYSTEM_CALL_EXIT_GROUP = 94 };
#define SYSTEM_CALL_NUMBER regs[8]
#define FUTEX_ADDRESS regs[0]
#define FUTEX_COMMAND regs[1]
#define FUTEX_VALUE regs[2]
#define FUTEX_TIMEOUT regs[3]
#endif

INLINE u64 saved_register(const u64* saved) {
  u64 value = 0;
  bpf_probe_read_kernel(&value, sizeof value, saved);
  return value;
}

INLINE bool is_in_system_call(const struct pt_regs* saved, u64 number) {
  return saved_register(&saved->SYSTEM_CALL_NUMBER) == number;
}

// `saved` are the registers of a thread that is going to sleep, or is asleep.
INLINE struct lock futex_awaited(const struct pt_regs* saved) {
  enum { WAIT = 0, LOCK_PI = 6, WAIT_BITSET = 9, LOCK_PI2 = 13, COMMAND_BITS = 0x7f };
  // This value says "locked, with waiters" in the mutexes that most libraries build on futexes.
  enum { CONTENDED = 2 };
  struct lock lock = {};
  if (!is_in_system_call(saved, SYSTEM_CALL_FUTEX)) return lock;
  const u32 command = saved_register(&saved->FUTEX_COMMAND) & COMMAND_BITS;
  if (command == LOCK_PI || command == LOCK_PI2 ||
      (command == WAIT && (u32)saved_register(&saved->FUTEX_VALUE) == CONTENDED)) {
    lock.kind = LOCK_MUTEX_FUTEX;
  } else if (command == WAIT || command == WAIT_BITSET) {
    lock.kind = LOCK_SOME_FUTEX;
  }
  lock.address = saved_register(&saved->FUTEX_ADDRESS);
  lock.is_timed = saved_register(&saved->FUTEX_TIMEOUT) != 0;
  return lock;
}

// Notes which lock the current thread is going to sleep for. Returns whether there is one.
VERIFIED_ONCE int note_awaited_lock(u64 task, u32 state) {
  struct wait_details* details = find_or_add_details(task);
  if (!details) return false;
  details->awaited.kind = LOCK_NONE;
  if (state == 0) return false;
  details->awaited = details->kernel_lock.kind != LOCK_NONE
                         ? details->kernel_lock
                         : futex_awaited(user_registers_of(current_task()));
  return details->awaited.kind != LOCK_NONE;
}

// Whether the current thread is releasing a lock, given that it wakes the thread of `details`.
INLINE bool is_releasing_lock(const struct wait_details* details) {
  return wait_settings.follows_locks &&
         (details->kernel_lock.kind != LOCK_NONE ||
          is_in_system_call(user_registers_of(current_task()), SYSTEM_CALL_FUTEX));
}

// `kind` is RECORD_LOCK_WAIT or RECORD_LOCK_WAKE.
VERIFIED_ONCE int report_lock_wait(u64 task, u32 kind) {
  const struct wait_details* details = details_of(task);
  if (!wait_settings.follows_locks || !details || details->awaited.kind == LOCK_NONE) return 0;
  const struct wait* wait = bpf_map_lookup_elem(&waits, &task);
  if (!wait) return 0;
  const struct thread_ids ids = {wait->pid, wait->tid};
  struct lock_record record = {new_header(kind, TRIGGER_SCHEDULER, ids), details->awaited, task,
                               wait->since, wait->stack};
  if (details->waker.releases_lock) {
    record.holder = details->waker.stack;
    record.holder_tid = details->waker.run.tid;
  }
  emit_or_count_lost(&record, sizeof record);
  return 0;
}

// A spinning thread never sleeps, so no holder wakes it. Its time is in the CPU profile instead.
SEC("raw_tp/contention_begin")
int on_kernel_contention(struct bpf_raw_tracepoint_args* context) {
  enum { SPINS = 1 << 0, READS = 1 << 1, WRITES = 1 << 2 };
  const u32 flags = context->args[1];
  struct thread_ids ids;
  if ((flags & SPINS) || !is_target(&ids)) return 0;
  const struct task_struct* task = (const void*)bpf_get_current_task();
  struct wait_details* details = find_or_add_details((u64)task);
  if (!details) return 0;
  details->kernel_lock.address = context->args[0];
  details->kernel_lock.kind = flags & (READS | WRITES) ? LOCK_KERNEL_SEMAPHORE : LOCK_KERNEL_MUTEX;
  const u64 memory = (u64)BPF_CORE_READ(task, mm);
  if (context->args[0] == memory + bpf_core_field_offset(struct mm_struct, mmap_lock)) {
    details->kernel_lock.kind = LOCK_ADDRESS_SPACE;
  }
  return 0;
}

// The thread may spin for other locks while it is trying to take this one.
SEC("raw_tp/contention_end")
int on_kernel_lock_taken(struct bpf_raw_tracepoint_args* context) {
  struct wait_details* details = details_of(bpf_get_current_task());
  if (details && details->kernel_lock.address == context->args[0]) {
    details->kernel_lock.kind = LOCK_NONE;
  }
  return 0;
}
