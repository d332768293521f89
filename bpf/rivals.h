// Finds what kept a runnable thread from a CPU: its rival, which is either the thread that had the
// CPU for most of that time, or a cgroup's limit. This code runs in the scheduler's tracepoints,
// with interrupts off.
#pragma once

#include "wakers.h"

enum { REMEMBERED_RUNS = 8, MAX_TASK_GROUP_DEPTH = 16, SHORTEST_THROTTLING_NS = 100 * 1000 };

// A CPU's latest runs. The very last may have been a brief one, after another thread's long one.
struct recent_runs {
  u64 count;
  u64 rival_tid;  // Of the latest call of define_rival on this CPU.
  struct {
    u64 task, since, until;
  } runs[REMEMBERED_RUNS];
};

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, u32);
  __type(value, struct recent_runs);
} recent_runs SEC(".maps");

INLINE struct recent_runs* this_cpus_runs(void) {
  const u32 only_entry = 0;
  return bpf_map_lookup_elem(&recent_runs, &only_entry);
}

INLINE void note_run_end(u64 task) {
  struct recent_runs* recent = this_cpus_runs();
  if (!recent) return;
  const u64 since = recent->runs[recent->count % REMEMBERED_RUNS].until;
  const u64 index = ++recent->count % REMEMBERED_RUNS;
  recent->runs[index].task = task;
  recent->runs[index].since = since;
  recent->runs[index].until = bpf_ktime_get_ns();
}

// Returns the total time for which the task's cgroup and its ancestors have been over their limits.
// The kernel adds to it as each such spell ends.
VERIFIED_ONCE u64 time_throttled(u64 task) {
  const struct task_group* group = NULL;
  if (!bpf_core_field_exists(group->cfs_bandwidth.throttled_time)) return 0;
  group = BPF_CORE_READ((const struct task_struct*)task, sched_task_group);
  u64 total = 0;
  for (int depth = 0; depth < MAX_TASK_GROUP_DEPTH; depth++) {
    const struct task_group* parent = BPF_CORE_READ(group, parent);
    if (!parent) break;
    total += BPF_CORE_READ(group, cfs_bandwidth.throttled_time);
    group = parent;
  }
  return total;
}

// Returns the task, other than `waiter`, with this CPU's longest run since the given time.
VERIFIED_ONCE u64 longest_runner(u64 waiter, u64 since) {
  const struct recent_runs* recent = this_cpus_runs();
  u64 task = 0;
  s64 longest = 0;
  for (int i = 0; recent && i < REMEMBERED_RUNS; i++) {
    const u64 start = recent->runs[i].since > since ? recent->runs[i].since : since;
    const s64 length = recent->runs[i].until - start;
    if (length <= longest || recent->runs[i].task == waiter) continue;
    longest = length;
    task = recent->runs[i].task;
  }
  return task;
}

// `waiter` has waited for this CPU from `since` until `now`. Returns the key of a stack that holds
// only its rival's name, and sets rival_tid. Returns zero if the CPU was idle, and only had to
// wake.
VERIFIED_ONCE u64 define_rival(u64 waiter, u64 since, u64 now) {
  struct recent_runs* recent = this_cpus_runs();
  const struct wait_details* details = details_of(waiter);
  if (!recent || !details) return 0;
  recent->rival_tid = 0;
  // Most waits are far too short to be worth asking about.
  const bool was_throttled =
      now - since >= SHORTEST_THROTTLING_NS &&
      (s64)(time_throttled(waiter) - details->throttled) > (s64)((now - since) / 2);
  const struct task_struct* rival = (const void*)longest_runner(waiter, since);
  if (!was_throttled && BPF_CORE_READ(rival, pid) == 0) return 0;

  const int slot_id = claim_slot();
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return 0;
  slot->record.header = new_header(RECORD_STACK, TRIGGER_SCHEDULER, (struct thread_ids){});
  slot->record.header.slot = slot_id;
  slot->record.kernel_frames = 0;
  DISOWN_STACK(slot, "a cgroup limit");
  if (!was_throttled) {
    BPF_CORE_READ_INTO(&slot->record.comm, rival, comm);
    recent->rival_tid =
        settings.pid_namespace == 0 ? BPF_CORE_READ(rival, pid) : id_in_our_namespace((u64)rival);
  }
  return send_if_new(slot_id);
}

INLINE u32 latest_rival_tid(void) {
  const struct recent_runs* recent = this_cpus_runs();
  return recent ? recent->rival_tid : 0;
}
