// Keeps `wall` true when the clock misses ticks: while a hypervisor has taken the CPU away, say, or
// the kernel throttles the timer. The thread that has had the CPU throughout gets that time.
#pragma once

#include "task.h"
#include "wait_abi.h"

const volatile struct wait_settings wait_settings SEC(".rodata.waits") = {};

// How far this CPU's time has been given out. Zero until its first tick.
struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, u32);
  __type(value, u64);
} accounted_until SEC(".maps");

// Null unless `wall` is being recorded.
INLINE u64* this_cpus_account(void) {
  const u32 key = 0;
  return wait_settings.wall_period != 0 ? bpf_map_lookup_elem(&accounted_until, &key) : NULL;
}

INLINE u64 whole_periods(u64 time) { return time - time % wait_settings.wall_period; }

// Returns how much of `counter` this tick stands for. Call it whoever is running.
INLINE u64 account_for_tick(u32 counter, u64 period) {
  u64* until = counter == wait_settings.wall_counter ? this_cpus_account() : NULL;
  if (!until) return period;
  const u64 now = bpf_ktime_get_ns();
  const u64 due = *until != 0 ? whole_periods(now - *until) : 0;
  *until = due != 0 ? *until + due : now;
  return due != 0 ? due : period;
}

// Returns the time of the ticks that the thread which is leaving was still due.
INLINE u64 account_for_switch(void) {
  u64* until = this_cpus_account();
  if (!until || *until == 0) return 0;
  const u64 since = *until;
  *until = bpf_ktime_get_ns();
  return whole_periods(*until - since);
}
