// Defines the rings that carry records to user space, and the counts of samples taken and lost.
// Every trigger's programs write to them, from any context, including an NMI. The collection thread
// drains the rings.
#pragma once

#include "task.h"

struct ring {
  __uint(type, BPF_MAP_TYPE_RINGBUF);
  __uint(max_entries, 65536);  // A template: user space sizes the real ones.
};

// Each CPU has its own ring, because a ring has a lock, and in an NMI a failed attempt to take the
// lock drops the record.
struct {
  __uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
  __uint(max_entries, 1);
  __type(key, u32);
  __array(values, struct ring);
} rings SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, TRIGGER_COUNT);
  __type(key, u32);
  __type(value, struct counters);
} counters SEC(".maps");

// The additions are atomic because one program can interrupt another on the same CPU.
INLINE void count_taken(u32 trigger, u64 samples) {
  struct counters* own = bpf_map_lookup_elem(&counters, &trigger);
  if (own) __sync_fetch_and_add(&own->taken, samples);
}

INLINE void count_lost(u32 trigger, u64 samples) {
  struct counters* own = bpf_map_lookup_elem(&counters, &trigger);
  if (own) __sync_fetch_and_add(&own->lost, samples);
}

INLINE void* this_cpus_ring(void) {
  const u32 cpu = bpf_get_smp_processor_id();
  return bpf_map_lookup_elem(&rings, &cpu);
}

INLINE struct record_header new_header(u8 kind, u8 trigger, struct thread_ids ids) {
  return (struct record_header){.time = bpf_ktime_get_ns(),
                                .pid = ids.pid,
                                .tid = ids.tid,
                                .kind = kind,
                                .trigger = trigger,
                                .cpu = bpf_get_smp_processor_id()};
}

// Waking the reader costs more than a walk, so unless a record is urgent that happens only as the
// ring fills past each multiple of wake_bytes.
INLINE u64 wake_flags(void* ring, u64 size, bool urgent) {
  const u64 filled = bpf_ringbuf_query(ring, BPF_RB_AVAIL_DATA);
  const bool crosses = (filled ^ (filled + size + 2 * BPF_RINGBUF_HDR_SZ)) >= settings.wake_bytes;
  return urgent || crosses ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP;
}

// `record` starts with a record_header. Returns false if there was no room.
INLINE bool emit(void* record, u64 size, bool urgent) {
  void* ring = this_cpus_ring();
  return ring && bpf_ringbuf_output(ring, record, size, wake_flags(ring, size, urgent)) == 0;
}
