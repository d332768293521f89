// A slot is the scratch memory of one walk, which is far too large for a BPF program's stack.
#pragma once

#include "runtimes/state.h"
#include "step.h"
#include "task.h"

// The fields that every walk touches come first, to share as few pages as they can.
struct slot {
  u64 claims;
  u64 hash;  // A hash of the user frames so far.
  u64 first_sp;
  u32 lacks_table;        // The walk stopped for want of a table, which user space can supply.
  u32 pages_left;         // How many more pages a hand-off may copy.
  u32 asked_runtime;      // With WALK_ASKS_RUNTIME, the runtime_kind that is to take the step.
  u16 runtime_count;      // How many of runtime.runtimes the process has.
  u8 has_runtime_frames;  // After the walk, whether runtime.frames holds any.
  u8 has_context;         // Likewise, whether runtime.context says anything.
  struct view view;
  struct unwind_state frame;
  struct pt_regs saved;
  struct stack_reader reader;
  struct hijacked_returns hijacked;
  struct stack_record record;
  u64 frames[MAX_KERNEL_FRAMES + MAX_USER_FRAMES + 1 +
             MAX_CONTEXT_WORDS];  // And what follows them.
  struct runtime_walk runtime;
  struct go_stacks go;
} __attribute__((aligned(4096)));

// Each CPU has settings.slots_per_cpu slots: the timer interrupts probe programs, and uprobe
// programs can be preempted, so several walks may be under way on one CPU.
struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(map_flags, BPF_F_MMAPABLE);  // Only such an array starts on a page boundary.
  __uint(max_entries, 1);
  __uint(key_size, sizeof(u32));
  __uint(value_size, sizeof(struct slot));
} slots SEC(".maps");

INLINE struct slot* slot_by_id(u32 id) { return bpf_map_lookup_elem(&slots, &id); }

INLINE void release_slot(struct slot* slot) { __sync_fetch_and_add(&slot->claims, -1); }

// Each CPU has slots and a rule cache to itself. A virtual machine may have room for hundreds more
// CPUs than it runs, so a CPU that is added later shares the area of another.
INLINE u32 scratch_area_of(u32 cpu) {
  return cpu < settings.scratch_areas ? cpu : cpu % settings.scratch_areas;
}

// Returns the id of a free slot, or -1. Linux 5.10 has no compare-and-swap, so a program adds one
// to `claims`, and has the slot to itself if it then reads back one.
INLINE int take_free_slot(void) {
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

// The same, for a caller whose later code the verifier would otherwise check once for each slot.
VERIFIED_ONCE int claim_slot(void) { return take_free_slot(); }
