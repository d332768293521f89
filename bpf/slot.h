// Scratch memory for one walk.
#pragma once

#include "runtimes/state.h"
#include "step.h"
#include "task.h"

enum { WINDOW_SIZE = 1024 };

// One helper call fetches the return addresses of several frames.
struct stack_reader {
  u64 window_start;
  u64 window[WINDOW_SIZE / sizeof(u64)];
};

// The fields that every walk touches come first, to share a page.
struct slot {
  u64 claims;
  u64 hash;  // Of the user frames so far.
  u64 first_sp;
  u32 lacks_table;  // The walk stopped for want of a table, which user space can supply.
  u32 pages_left;   // While copying.
  u64 has_runtime;  // After the walk: `runtime` holds some frames.
  struct view view;
  struct frame frame;
  struct pt_regs saved;
  struct stack_reader reader;
  struct hijacked_returns hijacked;
  struct stack_record record;
  u64 frames[MAX_KERNEL_FRAMES + MAX_USER_FRAMES];
  struct runtime_walk runtime;
  struct go_stacks go;
};

// settings.slots_per_cpu for each CPU: the timer interrupts probe programs, and uprobe programs can
// be preempted, so several walks may be under way on one CPU.
struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __uint(key_size, sizeof(u32));
  __uint(value_size, sizeof(struct slot));
} slots SEC(".maps");

INLINE struct slot* slot_by_id(u32 id) { return bpf_map_lookup_elem(&slots, &id); }

INLINE void release_slot(struct slot* slot) { __sync_fetch_and_add(&slot->claims, -1); }

// Each CPU has slots and a rule cache to itself. A virtual machine may have room for hundreds more
// CPUs than it runs, so one that is added later shares another's.
INLINE u32 scratch_area_of(u32 cpu) {
  return cpu < settings.scratch_areas ? cpu : cpu % settings.scratch_areas;
}

// Returns an id, or -1. Linux 5.10 has no compare-and-swap, but whoever adds one and then reads one
// is alone.
VERIFIED_ONCE int claim_slot(void) {
  const u32 first = scratch_area_of(bpf_get_smp_processor_id()) * settings.slots_per_cpu;
  for (u32 i = 0; i < settings.slots_per_cpu; i++) {
    struct slot* slot = slot_by_id(first + i);
    if (!slot) break;
    __sync_fetch_and_add(&slot->claims, 1);
    if (*(volatile u64*)&slot->claims == 1) return first + i;
    release_slot(slot);
  }
  return -1;
}

STEP_FUNCTION bool read_stack(struct stack_reader* reader, u64 address, u64* word) {
  // An aligned window never crosses into a page that might not be there.
  const u64 start = address & -(u64)WINDOW_SIZE;
  if (address % sizeof(u64) != 0) return false;
  if (start != reader->window_start) {
    const bool failed = bpf_probe_read_user(reader->window, WINDOW_SIZE, (const void*)start) != 0;
    reader->window_start = failed ? -1 : start;
    if (failed) return false;
  }
  *word = reader->window[address % WINDOW_SIZE / sizeof(u64)];
  return true;
}

STEP_FUNCTION bool read_signal_context(struct stack_reader* reader, u64 address,
                                       struct registers* registers) {
  reader->window_start = -1;
  if (bpf_probe_read_user(reader->window, SIGNAL_CONTEXT_REGISTERS * sizeof(u64),
                          (const void*)address) != 0) {
    return false;
  }
#pragma unroll
  for (int index = 0; index < SIGNAL_CONTEXT_REGISTERS; index++) {
    registers->value[SIGNAL_CONTEXT_NUMBER(index)] = reader->window[index];
  }
  return true;
}
