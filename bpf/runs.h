// Reports the start of each of the target's runs, from which user space follows the critical path
// backwards. Each record names the run before it and the waker's run, so one that is lost leaves a
// gap that can be seen. This code runs in the scheduler's tracepoints, and in an exiting thread.
#pragma once

#include "rivals.h"

VERIFIED_ONCE int report_run(u64 task, u64 since, u64 now, u64 rival) {
  const struct wait* wait = bpf_map_lookup_elem(&waits, &task);
  struct wait_details* details = details_of(task);
  if (!wait || !details) return 0;
  struct run_record record = {
      .header =
          new_header(RECORD_RUN, TRIGGER_SCHEDULER, (struct thread_ids){wait->pid, wait->tid}),
      .previous = run_of(task, details, wait->tid),
      .since = since,
      .stack = wait->stack,
      .waker = details->waker,
      .rival = rival,
      .rival_tid = latest_rival_tid(),
      .kind = wait->kind,
      .was_uninterruptible = wait->is_uninterruptible,
      .awaited = details->awaited,
  };
  details->run_start = record.header.time = now;
  emit_or_count_lost(&record, sizeof record);
  return 0;
}

// `kind` is RECORD_GROUP_EXIT or RECORD_THREAD_END. The task may have given up its ids by now.
VERIFIED_ONCE int report_exit(u64 task, u32 kind) {
  const struct wait* wait = bpf_map_lookup_elem(&waits, &task);
  if (!wait || (kind == RECORD_THREAD_END && wait->pid != wait_settings.path_pid)) return 0;
  struct exit_record record = {
      new_header(kind, TRIGGER_SCHEDULER, (struct thread_ids){wait->pid, wait->tid}),
      run_of(task, details_of(task), wait->tid)};
  emit_or_count_lost(&record, sizeof record);
  return 0;
}
