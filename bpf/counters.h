// The trigger for the CPU clock and other perf events. Its programs run when an event overflows: in
// a timer interrupt for the clock, in the PMU's interrupt (an NMI on x86-64) for a hardware
// counter, and wherever the kernel counts the event for a software counter.
#pragma once

#include "stacks.h"
#include "ticks.h"
#include "wall_clock.h"

const volatile struct counter_settings counter_settings SEC(".rodata.counters") = {};

struct bpf_perf_event_data {
  struct pt_regs regs;
  u64 sample_period;
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct hw_perf_event {
  u64 interrupts;
};
struct perf_event {
  struct hw_perf_event hw;
};
// A program's context really points to this struct; the verifier only makes it look like a
// bpf_perf_event_data.
struct bpf_perf_event_data_kern {
  struct perf_event* event;
};
struct task_struct___switches {
  unsigned long nvcsw;
  unsigned long nivcsw;
};
#pragma clang attribute pop

struct counter_history {
  struct timer_history timers[2];
  struct pace pace;
  u64 ticked_at;
  struct hardware_history hardware;
};

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, MAX_COUNTERS);
  __type(key, u32);
  __type(value, struct counter_history);
} counter_histories SEC(".maps");

INLINE struct counter_history* history_of(u32 counter) {
  return bpf_map_lookup_elem(&counter_histories, &counter);
}

// Whether the kernel is about to throttle this counter. The kernel marks the counter just before it
// runs the program for the last time, so the program can tell.
static __attribute__((noinline)) bool is_being_throttled(void* context) {
  return BPF_CORE_READ((struct bpf_perf_event_data_kern*)context, event, hw.interrupts) == ~0ULL;
}

// Returns a number that identifies the current thread's stay on the CPU. The number changes
// whenever the CPU goes to another thread, even if the first thread then comes back.
INLINE u64 current_turn(void) {
  const struct task_struct___switches* task = (const void*)current_task();
  return mix(bpf_get_current_pid_tgid(), READ(task, nvcsw) + READ(task, nivcsw));
}

// Returns how many ticks this interrupt stands for. Call it on every tick, even if the current task
// is not a target, or the ticks in between would count as missed.
VERIFIED_ONCE u64 note_timer_tick(u32 counter, u64 period, u32 is_throttled) {
  struct counter_history* history = history_of(counter);
  if (!history || period == 0) return 1;
  struct timer_history* timer =
      period == counter_settings.first_timer_period ? &history->timers[0] : &history->timers[1];
  history->ticked_at = bpf_ktime_get_ns();
  const u64 ticks = count_timer_ticks(timer, history->ticked_at, period, current_turn());
  timer->was_throttled = is_throttled;
  return ticks;
}

INLINE u64 pace_tick(u32 counter, u64 ticks) {
  struct counter_history* history = history_of(counter);
  if (!history) return ticks;
  const bool needs_chance = is_over_share(&history->pace, history->ticked_at);
  return choose_tick(&history->pace, history->ticked_at, counter_settings.clock_period, ticks,
                     needs_chance ? bpf_get_prandom_u32() : 0);
}

INLINE void note_walk_end(u32 counter) {
  struct counter_history* history = history_of(counter);
  if (history) pay_for_walk(&history->pace, history->ticked_at, bpf_ktime_get_ns());
}

// Returns an estimate of the events since a hardware counter's last overflow. Call it on every
// overflow, even if the current task is not a target, to keep the history up to date.
static __attribute__((noinline)) u64 note_overflow(struct bpf_perf_event_data* context, u32 counter,
                                                   u64 period) {
  struct counter_history* history = history_of(counter);
  struct bpf_perf_event_value times;
  if (!history || bpf_perf_prog_read_value((void*)context, &times, sizeof times) != 0)
    return period;
  const u64 events = estimate_events(&history->hardware, period, times.enabled, times.running);
  history->hardware.was_throttled = is_being_throttled(context);
  return events;
}

INLINE int on_overflow(struct bpf_perf_event_data* context, u32 counter) {
  const u8 kind = counter_settings.kinds[counter];
  u64 value = context->sample_period;
  u64 ticks = 1;
  if (kind == COUNTER_CLOCK) {
    ticks = note_timer_tick(counter, value, is_being_throttled(context));
  } else if (kind == COUNTER_HARDWARE && value != 0) {
    const u64 period = value;
    value = note_overflow(context, counter, period);
    ticks = (value + period / 2) / period;
  }
  struct thread_ids ids;
  if (!is_target(&ids)) return 0;
  if (kind == COUNTER_CLOCK) {
    ticks = pace_tick(counter, ticks);
    if (ticks == 0) return 0;
    value = ticks * counter_settings.clock_period;
    if (wait_settings.wall_period != 0) value = wall_time_of_tick(value);
  }
  sample_stack(context, ids, TRIGGER_COUNTER, counter,
               ticks < MAX_TICKS_IN_SAMPLE ? ticks : MAX_TICKS_IN_SAMPLE, value,
               is_user_mode(&context->regs) ? USER_STACK_ONLY : WITH_KERNEL_STACK);
  if (kind == COUNTER_CLOCK) note_walk_end(counter);
  return 0;  // Zero tells perf to record no sample of its own.
}

#if IS_STARTER
// The programs that take over from these, once user space has loaded them.
struct {
  __uint(type, BPF_MAP_TYPE_PROG_ARRAY);
  __uint(max_entries, MAX_COUNTERS);
  __type(key, u32);
  __type(value, u32);
} successors SEC(".maps");
#define PASS_TO_SUCCESSOR(context, event) bpf_tail_call_static(context, &successors, event)
#else
#define PASS_TO_SUCCESSOR(context, event)
#endif

// Each event has a program of its own, since before Linux 5.15 a program can't tell its attachments
// apart.
#define COUNTER_PROGRAM(event)                               \
  SEC("perf_event")                                          \
  int counter_##event(struct bpf_perf_event_data* context) { \
    PASS_TO_SUCCESSOR(context, event);                       \
    return on_overflow(context, event);                      \
  }

COUNTER_PROGRAM(0)
COUNTER_PROGRAM(1)
COUNTER_PROGRAM(2)
COUNTER_PROGRAM(3)
COUNTER_PROGRAM(4)
COUNTER_PROGRAM(5)
COUNTER_PROGRAM(6)
COUNTER_PROGRAM(7)
_Static_assert(MAX_COUNTERS == 8, "one program for each");
