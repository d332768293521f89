// Ends a thread's wait, and reports it. This code runs in the scheduler's tracepoints, and in an
// exiting thread.
#pragma once

#include "runs.h"

// The time from `since` to `until` is one kind of wait. `cause` is zero, or a stack_record's key.
struct span {
  u64 since, until;
  u64 cause;
  u32 cause_tid;
  u32 kind;
};

static __attribute__((noinline)) void count_wait(const struct wait* wait, const struct span* span) {
  const u64 length = span->until - span->since;
  if (!wait_settings.counts_waits || span->until <= span->since ||
      length < wait_settings.shortest || length > wait_settings.longest) {
    return;
  }
  const u64 cause = wait_settings.names_wakers ? span->cause : 0;
  const u32 cause_tid = cause != 0 ? span->cause_tid : 0;
  if ((length < wait_settings.long_wait && wait->stack != NO_STACK_YET) || wait->stack == 0) {
    const struct tally_key key = {.stack = wait->stack,
                                  .cause = cause,
                                  .cause_tid = cause_tid,
                                  .tid = wait->tid,
                                  .epoch = live.tally_epoch,
                                  .trigger = TRIGGER_SCHEDULER,
                                  .tag = span->kind};
    return add_to_keyed_tally(&key, wait->pid, length, span->since);
  }
  const struct thread_ids ids = {wait->pid, wait->tid};
  struct long_wait_record record = {new_header(RECORD_LONG_WAIT, TRIGGER_SCHEDULER, ids),
                                    span->since,
                                    wait->stack,
                                    cause,
                                    cause_tid,
                                    span->kind};
  record.header.time = span->until;
  count_taken(TRIGGER_SCHEDULER, 1);
  if (!emit(&record, sizeof record, false)) count_lost(TRIGGER_SCHEDULER, 1);
}

// `ended_at` is zero if the thread is getting a CPU now. Only then is its rival known.
VERIFIED_ONCE int end_wait(u64 task, u64 ended_at) {
  struct wait* wait = bpf_map_lookup_elem(&waits, &task);
  if (!wait) return 0;
  u64 now = ended_at != 0 ? ended_at : bpf_ktime_get_ns();
  wait->on_cpu_since = now;
  const u64 since = wait->since;
  if (since == 0) return 0;
  wait->since = 0;
  u64 ready = wait->kind == WAIT_CPU ? since : wait->woken;
  if (ready == 0) ready = now;

  struct span span = {since, ready, .kind = wait->kind};
  u64 rival = 0;
  struct wait_details* details = details_of(task);
  if (details && wants_all_causes()) {
    if (wait->kind != WAIT_CPU && wait->woken == 0) confirm_waker(details);
    span.cause = details->waker.stack;
    span.cause_tid = details->waker.run.tid;
    if (ended_at == 0) {
      rival = define_rival(task, ready, now);
      // Records are handled in order of time, and those below refer to the rival's.
      wait->on_cpu_since = now = bpf_ktime_get_ns();
    }
  }
  count_wait(wait, &span);
  span = (struct span){ready, now, rival, rival != 0 ? latest_rival_tid() : 0, WAIT_CPU};
  count_wait(wait, &span);
  return wait_settings.path_pid != 0 ? report_run(task, since, now, rival) : 0;
}

INLINE u64 cpu_time_of(u64 task) {
  return BPF_CORE_READ((const struct task_struct*)task, se.sum_exec_runtime);
}

// Returns zero unless the current thread, `task`, is still down as waiting. Then it returns when
// the thread must have got its CPU, going by the CPU time that it has used since the wait began.
VERIFIED_ONCE u64 unseen_start_of_run(u64 task) {
  const struct wait* wait = bpf_map_lookup_elem(&waits, &task);
  if (!wait || wait->since == 0) return 0;
  const u64 earliest = wait->woken > wait->since ? wait->woken : wait->since;
  const u64 now = bpf_ktime_get_ns();
  const u64 used = cpu_time_of(task) - wait->cpu_time;
  return used < now - earliest ? now - used : earliest;
}

// Some kernels run no BPF program while certain tasks are current, so the switch from one of those
// to our thread goes unseen. Whatever next sees the thread running calls this first, or the whole
// wait would count as time on the CPU.
INLINE void end_unseen_wait(u64 task) {
  const u64 start = unseen_start_of_run(task);
  if (start != 0) end_wait(task, start);
}
