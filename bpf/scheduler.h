// The trigger for time off the CPU. A thread's stack is taken as it leaves its CPU, and the time is
// counted against that stack when it comes back. The programs run in the scheduler's tracepoints,
// with interrupts off. At a switch, the current task is still the one that is leaving.
#pragma once

#include "stacks.h"
#include "wall_clock.h"

enum { TASK_DEAD = 0x80 };

// Before Linux 5.14, task_struct's `__state` was a long named `state`.
struct task_struct___old {
  long state;
} __attribute__((preserve_access_index));

INLINE u32 state_of(const struct task_struct* task) {
  if (bpf_core_field_exists(task->__state)) return BPF_CORE_READ(task, __state);
  return BPF_CORE_READ((const struct task_struct___old*)task, state);
}

INLINE enum wait_kind kind_of_wait(const struct task_struct* task, u32 state) {
  if (state == 0) return WAIT_CPU;
  return BPF_CORE_READ_BITFIELD_PROBED(task, in_iowait) ? WAIT_IO : WAIT_SLEEP;
}

INLINE void count_wait(const struct wait* wait, enum wait_kind kind, u64 since, u64 until) {
  const u64 length = until - since;
  if (until <= since || length < wait_settings.shortest || length > wait_settings.longest) return;
  const struct thread_ids ids = {wait->pid, wait->tid};
  if ((length < LONG_WAIT_NS && wait->stack != NO_STACK_YET) || wait->stack == 0) {
    add_to_tally(ids, wait->stack, TRIGGER_SCHEDULER, 0, kind, length, since);
    return;
  }
  struct long_wait_record record = {new_header(RECORD_LONG_WAIT, TRIGGER_SCHEDULER, ids), since,
                                    wait->stack, kind};
  record.header.time = until;
  count_taken(TRIGGER_SCHEDULER, 1);
  if (!emit(&record, sizeof record, false)) count_lost(TRIGGER_SCHEDULER, 1);
}

VERIFIED_ONCE int end_wait(u64 task) {
  struct wait* wait = bpf_map_lookup_elem(&waits, &task);
  if (!wait) return 0;
  const u64 now = bpf_ktime_get_ns();
  wait->on_cpu_since = now;
  if (wait->since == 0) return 0;
  const u64 since = wait->since;
  const u64 woken = wait->woken != 0 ? wait->woken : now;
  wait->since = 0;
  count_wait(wait, wait->kind, since, woken);
  count_wait(wait, WAIT_CPU, woken, now);
  return 0;
}

INLINE struct wait* find_or_add_wait(u64 task) {
  struct wait* wait = bpf_map_lookup_elem(&waits, &task);
  if (wait) return wait;
  const struct wait empty = {};
  bpf_map_update_elem(&waits, &task, &empty, BPF_ANY);
  return bpf_map_lookup_elem(&waits, &task);
}

VERIFIED_ONCE int begin_wait(u64 task, u32 state, u64 stack, u32 pid, u32 tid) {
  struct wait* wait = find_or_add_wait(task);
  if (!wait) {
    count_taken(TRIGGER_SCHEDULER, 1);
    count_lost(TRIGGER_SCHEDULER, 1);
    return 0;
  }
  const u64 now = bpf_ktime_get_ns();  // Read after the walk, which counts as time on the CPU.
  wait->woken = 0;
  wait->stack = stack;
  wait->pid = pid;
  wait->tid = tid;
  wait->kind = kind_of_wait((const struct task_struct*)task, state);
  *(volatile u64*)&wait->since = now;
  const u64 unsampled = wall_time_of_switch(wait, now);
  if (unsampled != 0) {
    add_to_tally((struct thread_ids){pid, tid}, stack, TRIGGER_SCHEDULER, 0, NO_WAIT, unsampled, 0);
  }
  return 0;
}

INLINE void leave_cpu(void* context, u64 task, bool preempted) {
  const u32 state = preempted ? 0 : state_of((const struct task_struct*)task);
  struct thread_ids ids;
  if (state == TASK_DEAD) {
    bpf_map_delete_elem(&waits, &task);
  } else if (is_target(&ids) && ids.pid != 0) {
    const u64 stack = define_stack(context, ids, TRIGGER_SCHEDULER, WITH_KERNEL_STACK);
    begin_wait(task, state, stack, ids.pid, ids.tid);
  }
}

SEC("raw_tp/sched_switch")
int on_switch(struct bpf_raw_tracepoint_args* context) {
  leave_cpu(context, context->args[1], (u8)context->args[0]);
  return end_wait(context->args[2]);
}

// Begins a new thread's first wait for a CPU. This program runs in the thread that made the new
// one, and the new thread is in the target if its maker is.
SEC("raw_tp/sched_wakeup_new")
int on_new_thread(struct bpf_raw_tracepoint_args* context) {
  struct thread_ids ids;
  if (!is_target(&ids) || is_narrowed_to_threads(ids.pid)) return 0;
  ids = ids_of((struct task_struct*)context->args[0]);
  return ids.pid != 0 ? begin_wait(context->args[0], 0, NO_STACK_YET, ids.pid, ids.tid) : 0;
}

SEC("raw_tp/sched_wakeup")
int on_wakeup(struct bpf_raw_tracepoint_args* context) {
  const u64 task = context->args[0];
  struct wait* wait = bpf_map_lookup_elem(&waits, &task);
  if (wait && wait->kind != WAIT_CPU && wait->woken == 0) wait->woken = bpf_ktime_get_ns();
  return 0;
}
