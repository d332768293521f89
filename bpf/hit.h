// The working memory of one probe hit, and the loop that runs a fetch plan in it.
#pragma once

#include "plan_step.h"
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
PROBE_TABLE(plan_steps, struct plan_step);

struct hit {
  struct plan_machine machine;
  struct probe_point point;
  struct thread_ids ids;
  u64 frame;  // This and return_address are the same at a call's entry and at its return.
  u64 return_address;
  u64 branch_count;
  struct branch branches[MAX_BRANCHES];
  struct probe_record record;
  u64 data[PLAN_BUFFER_WORDS];
};

// A hit borrows a walk's slot, and so is as safe from interrupts and preemption.
INLINE struct hit* hit_in(u32 slot_id) {
  struct slot* slot = slot_by_id(slot_id);
  _Static_assert(sizeof(struct hit) <= sizeof slot->frames, "a hit must fit");
  return slot ? (struct hit*)slot->frames : NULL;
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

enum { STEPS_PER_CALL = 32 };

VERIFIED_ONCE int run_step(u32 slot_id) {
  struct hit* hit = hit_in(slot_id);
  if (!hit) return PLAN_REJECTED;
  const struct plan_step* step = bpf_map_lookup_elem(&plan_steps, &hit->machine.next);
  if (!step) return PLAN_REJECTED;
  return plan_run_step(&hit->machine, step, &hit->record.call.results, hit->data);
}

VERIFIED_ONCE int run_some_steps(u32 slot_id) {
  for (int i = 0; i < STEPS_PER_CALL; i++) {
    const int status = run_step(slot_id);
    if (status != PLAN_RUNNING) return status;
  }
  return PLAN_RUNNING;
}

VERIFIED_ONCE int plan_accepts(u32 slot_id, u32 first_step) {
  if (probe_settings.output == OUTPUT_TALLIES) return true;
  struct hit* hit = hit_in(slot_id);
  if (!hit) return false;
  hit->machine.next = first_step;
  hit->machine.failed = 0;
  for (int i = 0; i < PLAN_MAX_STEPS / STEPS_PER_CALL; i++) {
    const int status = run_some_steps(slot_id);
    if (status != PLAN_RUNNING) return status == PLAN_ACCEPTED;
  }
  return false;
}
