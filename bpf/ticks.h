// Works out how many ticks of a counter one interrupt stands for. This code runs inside the
// programs of counters.h, in that interrupt. The tests compile it for the host too.
#pragma once

#include "abi.h"

#ifdef __cplusplus
namespace unspool::abi {
#endif

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.

#define TICK_FUNCTION static inline __attribute__((always_inline))

enum counter_kind { COUNTER_SOFTWARE, COUNTER_CLOCK, COUNTER_HARDWARE };

struct counter_settings {
  u64 clock_period;        // The mean time between the clock's ticks.
  u64 first_timer_period;  // The clock is two timers, which their periods tell apart.
  u8 kinds[MAX_COUNTERS];
};

enum {
  // The kernel restarts a throttled counter at its own next tick, and ticks at 100 Hz or more.
  LONGEST_THROTTLING_NS = 10 * 1000 * 1000,
  MAX_TICKS_IN_SAMPLE = 0xffff,
};

// ---- A timer ----

struct timer_history {
  u64 due;   // When its next tick should come.
  u64 turn;  // Identifies the stay of one thread on the CPU during which it last ticked.
  u64 was_throttled;
};

// Returns one, plus the ticks that were missed since the last one: because a walk outlasted the
// period, the kernel throttled the timer, or a hypervisor took the CPU away. A gap across a switch
// of threads does not count unless the timer was throttled, since the timer is silent while the CPU
// is idle.
TICK_FUNCTION u64 count_timer_ticks(struct timer_history* last, u64 now, u64 period, u64 turn) {
  const bool is_same_turn = last->turn == turn;
  const bool is_late = now >= last->due;
  u64 delay = is_late ? now - last->due : 0;
  if (!is_same_turn && !(last->was_throttled && delay < LONGEST_THROTTLING_NS)) delay = 0;
  const u64 ticks = 1 + delay / period;
  // Keeping to the timer's own grid stops a late tick and its successor from counting as three.
  last->due =
      is_late && now - last->due < ticks * period ? last->due + ticks * period : now + period;
  last->turn = turn;
  return ticks;
}

// ---- A hardware counter ----

struct hardware_history {
  u64 enabled;   // Nanoseconds for which the counter has been enabled.
  u64 running;   // The part of `enabled` for which it had a register of the PMU.
  u64 interval;  // How long its last unthrottled period took.
  u64 was_throttled;
};

// Returns an estimate of the events since the last overflow, of which the counter saw `period`.
TICK_FUNCTION u64 estimate_events(struct hardware_history* last, u64 period, u64 enabled,
                                  u64 running) {
  const u64 wanted_for = enabled - last->enabled;
  u64 counted_for = running - last->running;
  last->enabled = enabled;
  last->running = running;
  // A throttled counter keeps its register, so `running` grows although nothing is counted.
  if (last->was_throttled && last->interval != 0 && counted_for > last->interval) {
    const u64 excess = counted_for - last->interval;
    counted_for -= excess < LONGEST_THROTTLING_NS ? excess : (u64)LONGEST_THROTTLING_NS;
  } else {
    last->interval = counted_for;
  }
  if (counted_for == 0 || wanted_for <= counted_for) return period;
  enum { FRACTION_BITS = 10 };
  const u64 most = (u64)MAX_TICKS_IN_SAMPLE << FRACTION_BITS;
  const u64 factor = (wanted_for << FRACTION_BITS) / counted_for;
  return period * (factor < most ? factor : most) >> FRACTION_BITS;
}

// ---- Keeping walks to a small share of the time ----

// Time spent walking is time that the thread seems to run. Unchecked, that would inflate deep
// stacks and slow their program. So after a first burst of WALK_BURST_NS, walks may take only 1 /
// WALK_SHARE of a CPU.
enum { WALK_SHARE = 10, WALK_BURST_NS = 50 * 1000 * 1000, MAX_TICKS_IN_GROUP = 256 };

struct pace {
  u64 paid_at;  // When the walks so far will be within their share.
  u32 group_size;
  u32 group_left;  // Ticks of the group that are still to come.
  u32 chosen;      // The value of `group_left` at which to walk.
  u32 missed;      // Ticks that never came, which the next walk must stand for too.
};

TICK_FUNCTION bool is_over_share(const struct pace* pace, u64 now) {
  return pace->paid_at > now + WALK_BURST_NS;
}

// Returns how many ticks this tick stands for, or zero if its stack is not to be walked. Ticks come
// in groups, of one unless walks are over their share. One tick of each group is walked, and stands
// for the whole group. That tick is chosen at random and in advance, so that costly stacks are no
// likelier to be passed over.
TICK_FUNCTION u64 choose_tick(struct pace* pace, u64 now, u64 period, u64 ticks, u32 random) {
  if (pace->group_left == 0) {
    const u64 extra = is_over_share(pace, now) ? (pace->paid_at - now - WALK_BURST_NS) / period : 0;
    pace->group_size = pace->group_left =
        extra < MAX_TICKS_IN_GROUP ? 1 + extra : MAX_TICKS_IN_GROUP;
    pace->chosen = 1 + random % pace->group_size;
  }
  pace->missed += ticks - 1;
  if (pace->group_left-- != pace->chosen) return 0;
  const u64 total = (u64)pace->group_size + pace->missed;
  pace->missed = 0;
  return total;
}

TICK_FUNCTION void pay_for_walk(struct pace* pace, u64 began, u64 ended) {
  pace->paid_at = (pace->paid_at > began ? pace->paid_at : began) + WALK_SHARE * (ended - began);
}

// NOLINTEND

#ifdef __cplusplus
}  // namespace unspool::abi
#endif
