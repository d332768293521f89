// The loop that runs a fetch plan in a hit's memory.
#pragma once

#include "descriptors.h"
#include "plan_step.h"

enum { RUNS_PER_CALL = 128 };

VERIFIED_ONCE int run_step(u32 slot_id) {
  struct hit* hit = hit_in(slot_id);
  if (!hit) return PLAN_REJECTED;
  const struct plan_step* step = bpf_map_lookup_elem(&plan_steps, &hit->machine.next);
  if (!step) return PLAN_REJECTED;
  if (probe_settings.names_descriptors && step->operation == PLAN_DESCRIPTOR) {
    const bool has_more = describe_descriptor(slot_id, step->at, step->number);
    hit->machine.next++;
    plan_repeat_if(&hit->machine, has_more, 1);
    return PLAN_RUNNING;
  }
  return plan_run_step(&hit->machine, step, &hit->record.call.results, hit->data);
}

VERIFIED_ONCE int run_some_steps(u32 slot_id) {
  for (int i = 0; i < RUNS_PER_CALL; i++) {
    const int status = run_step(slot_id);
    if (status != PLAN_RUNNING) return status;
  }
  return PLAN_RUNNING;
}

VERIFIED_ONCE int run_plan(u32 slot_id) {
  for (int i = 0; i < PLAN_MAX_RUNS / RUNS_PER_CALL; i++) {
    const int status = run_some_steps(slot_id);
    if (status != PLAN_RUNNING) return status;
  }
  return PLAN_REJECTED;
}

INLINE bool plan_accepts(u32 slot_id, struct hit* hit, u32 first_step) {
  if (!probe_settings.runs_plans || first_step == NO_PLAN) return true;
  hit->machine.next = first_step;
  hit->machine.failed = 0;
  hit->machine.cursor = 0;
  return run_plan(slot_id) == PLAN_ACCEPTED;
}
