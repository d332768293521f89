// Holds what the scheduler's trigger knows of each of the target's threads. The scheduler's
// tracepoints (scheduler.h), the clock's interrupt (wall_clock.h) and the task iterator
// (waiting_threads.h) all update it.
#pragma once

#include "task.h"
#include "wait_abi.h"

const volatile struct wait_settings wait_settings SEC(".rodata.waits") = {};

// The key is the task's address, which takes no read to find and survives exec. An entry stays from
// one wait to the next, since adding and deleting take a lock.
struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1);
  __type(key, u64);
  __type(value, struct wait);
} waits SEC(".maps");
