// The trigger for the CPU clock and other perf events.
#pragma once

#include "stacks.h"
#include "wall_clock.h"

struct bpf_perf_event_data {
  struct pt_regs regs;
  u64 sample_period;
};

INLINE int on_overflow(struct bpf_perf_event_data* context, u32 event) {
  const u64 value = account_for_tick(event, context->sample_period);
  struct thread_ids ids;
  if (!is_target(&ids)) return 0;
  sample_stack(context, ids, TRIGGER_COUNTER, event, value,
               is_user_mode(&context->regs) ? USER_STACK_ONLY : WITH_KERNEL_STACK);
  return 0;  // perf itself is to record nothing.
}

// A program for each event, since before Linux 5.15 a program can't tell its attachments apart.
#define COUNTER_PROGRAM(event) \
  SEC("perf_event")            \
  int counter_##event(struct bpf_perf_event_data* context) { return on_overflow(context, event); }

COUNTER_PROGRAM(0)
COUNTER_PROGRAM(1)
COUNTER_PROGRAM(2)
COUNTER_PROGRAM(3)
COUNTER_PROGRAM(4)
COUNTER_PROGRAM(5)
COUNTER_PROGRAM(6)
COUNTER_PROGRAM(7)
_Static_assert(MAX_COUNTERS == 8, "one program for each");
