// Makes each thread's `wall` time add up to its lifetime. Waits are timed exactly, but time on the
// CPU is sampled, and ticks are not always fair: a tick that comes during a switch is held up until
// the next thread runs. So each thread's true time on the CPU is kept too, and its ticks are
// corrected to match. This code runs in the clock's interrupt (counters.h) and in the scheduler's
// tracepoints (scheduler.h).
#pragma once

#include "waits.h"

// Chance alone leaves a thread a few ticks ahead or behind, so an error of this many periods is not
// corrected. Correcting it would take time from the running stacks of a brief thread, and give it
// to the stack at which the thread waits.
enum { PERIODS_LEFT_TO_CHANCE = 3 };

INLINE void note_time_on_cpu(struct wait* thread, u64 now) {
  if (thread->on_cpu_since != 0) thread->unsampled += now - thread->on_cpu_since;
  thread->on_cpu_since = now;
}

// Returns the time that a tick of the current thread is to stand for, which is usually `time`.
VERIFIED_ONCE u64 wall_time_of_tick(u64 time) {
  const u64 task = bpf_get_current_task();
  struct wait* thread = bpf_map_lookup_elem(&waits, &task);
  if (!thread || thread->on_cpu_since == 0) return time;
  note_time_on_cpu(thread, bpf_ktime_get_ns());
  const s64 slack = time + (PERIODS_LEFT_TO_CHANCE - 1) * wait_settings.wall_period;
  s64 given = time;
  if (given < thread->unsampled - slack) given = thread->unsampled - slack;
  if (given > thread->unsampled + slack) given = thread->unsampled + slack;
  if (given < 0) given = 0;
  thread->unsampled -= given;
  return given;
}

// Updates the account of a thread that is leaving its CPU. Returns the unsampled time that no later
// tick is likely to make up for.
INLINE u64 wall_time_of_switch(struct wait* thread, u64 now) {
  if (wait_settings.wall_period == 0) return 0;
  note_time_on_cpu(thread, now);
  thread->on_cpu_since = 0;
  const s64 slack = PERIODS_LEFT_TO_CHANCE * wait_settings.wall_period;
  if (thread->unsampled <= 2 * slack) return 0;
  const u64 given = thread->unsampled - slack;
  thread->unsampled = slack;
  return given;
}
