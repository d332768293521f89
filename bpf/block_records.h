// Tells user space of each sampled block, and of what becomes of it. This code runs inside
// memory.h's uprobe program, in the thread that called the allocator.
#pragma once

#include "memory_abi.h"
#include "ring.h"

const volatile struct memory_settings memory_settings SEC(".rodata.memory") = {};

struct memory_counters memory_counters SEC(".data.memory_counters") = {};

// A change and its origin travel as one argument, since a function can have only five.
#define CHANGE(change, origin) ((u64)(origin) << 32 | (change))

VERIFIED_ONCE int send_change(u64 change, u64 address, u64 size, u64 weight, u64 stack) {
  if (!is_sample(change) && (!memory_settings.follows_frees || address == 0)) return 0;
  struct block_record record = {new_header(RECORD_BLOCK, TRIGGER_MEMORY, current_ids()),
                                address,
                                size,
                                weight,
                                stack,
                                change,
                                change >> 32};
  if (!is_sample(change)) {
    if (!emit(&record, sizeof record, false))
      __sync_fetch_and_add(&memory_counters.lost_changes, 1);
    return 0;
  }
  count_taken(TRIGGER_MEMORY, 1);
  if (stack == 0 || !emit(&record, sizeof record, false)) count_lost(TRIGGER_MEMORY, 1);
  return 0;
}
