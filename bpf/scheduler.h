// The trigger for time off the CPU. A thread's stack is taken as it leaves its CPU, and the time is
// counted against that stack when it comes back. The programs run in the scheduler's tracepoints,
// with interrupts off. At a switch, the current task is still the one that is leaving.
#pragma once

#include "wait_end.h"
#include "wall_clock.h"

enum { TASK_UNINTERRUPTIBLE = 2, TASK_DEAD = 0x80 };

// Before Linux 5.14, task_struct's `__state` was a long named `state`.
struct task_struct___old {
  long state;
} __attribute__((preserve_access_index));

// `read` is READ or BPF_CORE_READ.
#define STATE_OF(task, read)              \
  (bpf_core_field_exists((task)->__state) \
       ? (u32)read(task, __state)         \
       : (u32)read((const struct task_struct___old*)(task), state))

INLINE enum wait_kind kind_of_wait(u32 state, bool is_for_io) {
  if (state == 0) return WAIT_CPU;
  return is_for_io ? WAIT_IO : WAIT_SLEEP;
}

// `task` is the current thread, or with NO_STACK_YET a new one that is ready to run.
VERIFIED_ONCE int begin_wait(u64 task, u32 state, u64 stack, u32 pid, u32 tid) {
  struct wait* wait = find_or_add_wait(task);
  if (!wait) {
    count_taken(TRIGGER_SCHEDULER, 1);
    count_lost(TRIGGER_SCHEDULER, 1);
    return 0;
  }
  const u64 now = bpf_ktime_get_ns();  // Read after the walk, which counts as time on the CPU.
  wait->woken = 0;
  const struct task_struct* current = current_task();
  wait->cpu_time = stack == NO_STACK_YET ? 0 : READ(current, se.sum_exec_runtime);
  wait->stack = stack;
  wait->pid = pid;
  wait->tid = tid;
  wait->kind = kind_of_wait(state, READ_BITS(current, in_iowait));
  wait->is_uninterruptible = (state & TASK_UNINTERRUPTIBLE) != 0;
  *(volatile u64*)&wait->since = now;
  struct wait_details* details = find_or_add_details(task);
  if (details) {
    details->waker = (struct waker){};
    if (state == 0 && wants_all_causes()) details->throttled = time_throttled(task);
    report_lock_wait(task, RECORD_LOCK_WAIT);
  }
  const u64 unsampled = wall_time_of_switch(wait, now);
  if (unsampled != 0) {
    add_to_tally((struct thread_ids){pid, tid}, stack, TRIGGER_SCHEDULER, 0, NO_WAIT, unsampled, 0);
  }
  return 0;
}

VERIFIED_ONCE int forget_thread(u64 task) {
  if (wait_settings.path_pid != 0) report_exit(task, RECORD_THREAD_END);
  bpf_map_delete_elem(&waits, &task);
  if (wants_details()) bpf_map_delete_elem(&wait_details, &task);
  return 0;
}

INLINE void leave_cpu(void* context, u64 task, bool preempted) {
  const struct task_struct* current = current_task();
  const u32 state = preempted ? 0 : STATE_OF(current, READ);
  struct thread_ids ids;
  if (state == TASK_DEAD) {
    end_unseen_wait(task);
    forget_thread(task);
  } else if (is_target(&ids) && ids.pid != 0) {
    end_unseen_wait(task);
    const bool is_for_path = wait_settings.path_pid != 0;
    const bool is_for_lock =
        (wait_settings.follows_locks || is_for_path) && note_awaited_lock(task, state);
    if (!is_for_lock && !is_for_path && !wait_settings.counts_waits) return;
    const int slot_id = begin_schedulers_stack(context, ids, state);
    walk_user_stack(slot_id);
    begin_wait(task, state, send_if_new(slot_id), ids.pid, ids.tid);
  }
}

SEC("raw_tp/sched_switch")
int on_switch(struct bpf_raw_tracepoint_args* context) {
  leave_cpu(context, context->args[1], (u8)context->args[0]);
  if (wants_all_causes()) note_run_end(context->args[1]);
  return end_wait(context->args[2], 0);
}

// Begins a new thread's first wait for a CPU. This program runs in the thread that made the new
// one, and the new thread is in the target if its maker is.
SEC("raw_tp/sched_wakeup_new")
int on_new_thread(struct bpf_raw_tracepoint_args* context) {
  struct thread_ids ids;
  if (!is_target(&ids) || is_narrowed_to_threads(ids.pid)) return 0;
  const u64 task = context->args[0];
  const struct thread_ids made = ids_of((struct task_struct*)task);
  if (made.pid == 0) return 0;
  begin_wait(task, 0, NO_STACK_YET, made.pid, made.tid);
  struct wait_details* details = details_of(task);
  if (!details) return 0;
  const u64 maker = bpf_get_current_task();
  end_unseen_wait(maker);
  details->waker.time = bpf_ktime_get_ns();
  details->waker.run = run_of(maker, details_of(maker), ids.tid);
  return 0;
}

SEC("raw_tp/sched_waking")
int on_waking(struct bpf_raw_tracepoint_args* context) {
  const u64 task = context->args[0];
  const u64 waker = bpf_get_current_task();
  struct wait_details* details = details_of(task);
  if (!details || task == waker) return 0;
  if (!wants_all_causes() && !is_releasing_lock(details)) return 0;
  // The path goes on in the waker's run, which must be the one that it is in now.
  if (wait_settings.path_pid != 0) end_unseen_wait(waker);
  announce_waker(context, task, details);
  return 0;
}

SEC("raw_tp/sched_wakeup")
int on_wakeup(struct bpf_raw_tracepoint_args* context) {
  const u64 task = context->args[0];
  struct wait* wait = bpf_map_lookup_elem(&waits, &task);
  const bool was_asleep = wait && wait->since != 0 && wait->kind != WAIT_CPU && wait->woken == 0;
  if (was_asleep) wait->woken = bpf_ktime_get_ns();
  struct wait_details* details = details_of(task);
  if (!details) return 0;
  if (was_asleep) {
    confirm_waker(details);
    if (wants_all_causes()) details->throttled = time_throttled(task);
    report_lock_wait(task, RECORD_LOCK_WAKE);
  }
  details->announced = (struct waker){};
  return 0;
}

// A thread that calls exit ends its process's other threads, even those that are running and so
// need no waking. This is the only sign that their last moments were its doing.
SEC("raw_tp/sched_process_exit")
int on_thread_exit(void* context) {
  struct thread_ids ids;
  if (!is_target(&ids)) return 0;
  const u64 task = bpf_get_current_task();
  end_unseen_wait(task);
  struct wait* wait = find_or_add_wait(task);
  if (!wait) return 0;
  wait->pid = ids.pid;
  wait->tid = ids.tid;
  const bool ends_process =
      is_in_system_call(user_registers_of(current_task()), SYSTEM_CALL_EXIT_GROUP);
  return wait_settings.path_pid != 0 && ends_process ? report_exit(task, RECORD_GROUP_EXIT) : 0;
}
