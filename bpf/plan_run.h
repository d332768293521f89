// The loop that runs a fetch plan in a hit's memory.
#pragma once

#include "descriptors.h"
#include "plan_step.h"

enum { COMMON_STEPS_PER_RUN = 14, RUNS_PER_CALL = 128 };

INLINE int run_other_step(u32 slot_id, struct hit* hit, const struct plan_step* step) {
  if (probe_settings.names_descriptors && step->operation == PLAN_DESCRIPTOR) {
    plan_repeat_if(&hit->machine, describe_descriptor(slot_id, step->at, step->number), 1);
    return PLAN_RUNNING;
  }
  return plan_run_other_step(&hit->machine, step, &hit->record.call.results, hit->data);
}

// Runs the common steps that come next, and the one other step that follows them. A call costs more
// than a common step does, since the kernel guards every return against speculation.
VERIFIED_ONCE int run_steps(u32 slot_id) {
  struct hit* hit = hit_in(slot_id);
  if (!hit) return PLAN_REJECTED;
  NOT_UNROLLED
  for (int i = 0; i < COMMON_STEPS_PER_RUN; i++) {
    const struct plan_step* step = bpf_map_lookup_elem(&plan_steps, &hit->machine.next);
    if (!step) return PLAN_REJECTED;
    hit->machine.next++;
    const int status =
        plan_run_common_step(&hit->machine, step, &hit->record.call.results, hit->data);
    if (status == PLAN_NOT_COMMON) return run_other_step(slot_id, hit, step);
    if (status != PLAN_RUNNING) return status;
  }
  return PLAN_RUNNING;
}

VERIFIED_ONCE int run_some_steps(u32 slot_id) {
  for (int i = 0; i < RUNS_PER_CALL; i++) {
    const int status = run_steps(slot_id);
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
  const int status = run_steps(slot_id);
  return (status == PLAN_RUNNING ? run_plan(slot_id) : status) == PLAN_ACCEPTED;
}
