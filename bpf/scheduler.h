// The trigger for time off the CPU. A thread's stack is taken as it leaves its CPU, and the time is
// counted against that stack when it comes back.
#pragma once

#include "stacks.h"
#include "wait_abi.h"
#include "wall_clock.h"

// By the task's address, which takes no read to find and survives exec. An entry stays from one
// wait to the next, since adding and deleting take a lock.
struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1);
  __type(key, u64);
  __type(value, struct wait);
} waits SEC(".maps");

enum { TASK_DEAD = 0x80 };

// Before Linux 5.14.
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
  if (length < LONG_WAIT_NS || wait->stack == 0) {
    add_to_tally(ids, wait->stack, TRIGGER_SCHEDULER, 0, kind, length);
    return;
  }
  struct long_wait_record record = {new_header(RECORD_LONG_WAIT, TRIGGER_SCHEDULER, ids), since,
                                    wait->stack, kind};
  record.header.time = until;
  count_taken(TRIGGER_SCHEDULER);
  if (!emit(&record, sizeof record, false)) count_lost(TRIGGER_SCHEDULER);
}

VERIFIED_ONCE int end_wait(u64 task) {
  struct wait* wait = bpf_map_lookup_elem(&waits, &task);
  if (!wait || wait->since == 0) return 0;
  const u64 now = bpf_ktime_get_ns();
  const u64 since = wait->since;
  const u64 woken = wait->woken != 0 ? wait->woken : now;
  wait->since = 0;
  count_wait(wait, wait->kind, since, woken);
  count_wait(wait, WAIT_CPU, woken, now);
  return 0;
}

INLINE void begin_wait(void* context, u64 task, bool preempted) {
  const u32 state = preempted ? 0 : state_of((const struct task_struct*)task);
  struct thread_ids ids;
  if (state == TASK_DEAD) {
    bpf_map_delete_elem(&waits, &task);
  } else if (is_target(&ids) && ids.pid != 0) {
    const struct wait begun = {
        .stack = define_stack(context, ids, TRIGGER_SCHEDULER, WITH_KERNEL_STACK),
        // After the walk, which is time on the CPU.
        .since = bpf_ktime_get_ns(),
        .pid = ids.pid,
        .tid = ids.tid,
        .kind = kind_of_wait((const struct task_struct*)task, state)};
    const u64 unsampled = account_for_switch();
    if (unsampled != 0) add_to_tally(ids, begun.stack, TRIGGER_SCHEDULER, 0, NO_WAIT, unsampled);
    struct wait* wait = bpf_map_lookup_elem(&waits, &task);
    if (wait) {
      *wait = begun;
    } else if (bpf_map_update_elem(&waits, &task, &begun, BPF_ANY) != 0) {
      count_taken(TRIGGER_SCHEDULER);
      count_lost(TRIGGER_SCHEDULER);
    }
  }
}

SEC("raw_tp/sched_switch")
int on_switch(struct bpf_raw_tracepoint_args* context) {
  begin_wait(context, context->args[1], (u8)context->args[0]);
  account_for_switch();  // The next thread's time starts here, whether or not this was a target.
  return end_wait(context->args[2]);
}

SEC("raw_tp/sched_wakeup")
int on_wakeup(struct bpf_raw_tracepoint_args* context) {
  const u64 task = context->args[0];
  struct wait* wait = bpf_map_lookup_elem(&waits, &task);
  if (wait && wait->kind != WAIT_CPU && wait->woken == 0) wait->woken = bpf_ktime_get_ns();
  return 0;
}
