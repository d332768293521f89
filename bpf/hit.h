// The working memory of one probe hit, and the tables that say what to do with it.
#pragma once

#include "plan_machine.h"
#include "probe_abi.h"
#include "stacks.h"

const volatile struct probe_settings probe_settings SEC(".rodata.probes") = {};

#define PROBE_TABLE(name, element)    \
  struct {                            \
    __uint(type, BPF_MAP_TYPE_ARRAY); \
    __uint(max_entries, 1);           \
    __type(key, u32);                 \
    __type(value, element);           \
  } name SEC(".maps")

PROBE_TABLE(probe_points, struct probe_point);
PROBE_TABLE(point_sites, u32);
PROBE_TABLE(probe_sites, struct probe_site);

struct hit {
  struct plan_machine machine;
  struct probe_point point;
  struct thread_ids ids;
  u64 frame;  // This and return_address are the same at a call's entry and at its return.
  u64 return_address;
  u64 branch_count;
  u64 awaits_return;  // Whether the entry that was just accepted must be kept as an open call.
  u64 dentry;         // This and `mount` say how far the naming of a file has got.
  u64 mount;
  struct branch branches[MAX_BRANCHES];
  struct probe_record record;
  u64 data[PLAN_BUFFER_WORDS];
};

// A hit borrows a walk's slot, and so is as safe from interrupts and preemption.
INLINE struct hit* hit_in(u32 slot_id) {
  struct slot* slot = slot_by_id(slot_id);
  _Static_assert(sizeof(struct hit) <= sizeof slot->frames, "a hit must fit");
  if (!slot) return NULL;
  OPAQUE(slot);  // Otherwise the compiler may add the offset before it tests the pointer.
  return (struct hit*)slot->frames;
}

INLINE struct pt_regs* registers_of(struct hit* hit) {
  return (struct pt_regs*)hit->machine.registers;
}

INLINE const struct probe_site* site_of(const struct hit* hit) {
  return bpf_map_lookup_elem(&probe_sites, &hit->record.site);
}

// Several sites may share one point. This selects the site at `position` among them.
INLINE const struct probe_site* select_site(struct hit* hit, u32 position) {
  const u32 index = hit->point.first + position;
  const u32* number = bpf_map_lookup_elem(&point_sites, &index);
  if (!number) return NULL;
  hit->record.site = *number;
  return site_of(hit);
}

// Returns false if the ring has no room.
INLINE bool send_record(struct hit* hit, const struct probe_site* site, u32 phase) {
  struct probe_record* record = &hit->record;
  record->header = new_header(RECORD_TRIGGER, TRIGGER_PROBE, hit->ids);
  record->phase = phase;
  record->branches = 0;
  bpf_get_current_comm(record->comm, COMM_SIZE);
  if (record->call.started == 0) record->call.started = record->header.time;
  record->header.time = record->call.started + record->duration;
  u64 size = plan_at_most(site->size, PLAN_DATA_SIZE);
  if (probe_settings.takes_branches && (site->flags & SITE_BRANCHES)) {
    bpf_probe_read_kernel((char*)hit->data + size, sizeof hit->branches, hit->branches);
    record->branches = hit->branch_count;
    size += sizeof hit->branches;
  }
  return emit(record, sizeof *record + size, false);
}
