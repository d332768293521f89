// Holds what the scheduler's trigger knows of each of the target's threads. The scheduler's
// tracepoints (scheduler.h), the clock's interrupt (wall_clock.h) and the task iterator
// (waiting_threads.h) all update it.
#pragma once

#include "ring.h"
#include "wait_abi.h"

const volatile struct wait_settings wait_settings SEC(".rodata.waits") = {};

// The key is the task's address, which takes no read to find and survives exec. An entry stays from
// one wait to the next, since adding and deleting take a lock.
struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1);
  __type(key, u64);
  __type(value, struct wait);
} waits SEC(".maps");

INLINE struct wait* find_or_add_wait(u64 task) {
  struct wait* wait = bpf_map_lookup_elem(&waits, &task);
  if (wait) return wait;
  const struct wait empty = {};
  bpf_map_update_elem(&waits, &task, &empty, BPF_ANY);
  return bpf_map_lookup_elem(&waits, &task);
}

// This has the same keys as `waits`, and is apart so that plain `off-cpu` needs no memory for it.
struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1);
  __type(key, u64);
  __type(value, struct wait_details);
} wait_details SEC(".maps");

// Whether the cause of every wait is wanted, rather than only those of waits for locks.
INLINE bool wants_all_causes(void) {
  return wait_settings.names_wakers || wait_settings.path_pid != 0;
}

INLINE bool wants_details(void) { return wants_all_causes() || wait_settings.follows_locks; }

INLINE struct wait_details* details_of(u64 task) {
  return wants_details() ? bpf_map_lookup_elem(&wait_details, &task) : NULL;
}

// Returns false if there is no room.
VERIFIED_ONCE int add_details(u64 task) {
  const struct wait_details empty = {};
  return bpf_map_update_elem(&wait_details, &task, &empty, BPF_NOEXIST) == 0;
}

INLINE struct wait_details* find_or_add_details(u64 task) {
  struct wait_details* details = details_of(task);
  return details || !wants_details() || !add_details(task) ? details : details_of(task);
}

INLINE struct run_id run_of(u64 task, const struct wait_details* details, u32 tid) {
  return (struct run_id){details ? details->run_start : 0, short_id_of(task), tid};
}

// Sends a record that is no sample in itself, and counts it only if it is lost.
INLINE void emit_or_count_lost(void* record, u64 size) {
  if (emit(record, size, false)) return;
  count_taken(TRIGGER_SCHEDULER, 1);
  count_lost(TRIGGER_SCHEDULER, 1);
}
