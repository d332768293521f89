// Finds the two stacks that a Go thread moves between: its own (the system stack) and its
// goroutine's. The runtime's records, runtime.g and runtime.m, say where both are. They can be
// recognised without knowing the program, because they point at one another. This code runs as part
// of a walk, in the context of the thread being walked.
#pragma once

#include "slot.h"

// The start of runtime.g, which is the same in every version that we read.
struct go_g {
  u64 stack_start, stack_end;
  u64 stack_guard;
  u64 unused[3];
  u64 m;
  u64 saved_sp, saved_pc;
};

// runtime.m starts with a pointer to the g of the system stack. The pointer to the running
// goroutine's g is within this many words, at an offset that changes between versions.
enum { GO_M_WORDS = 32 };

enum { GO_MAX_STACK_GUARD = 8 << 10, GO_MIN_SYSTEM_STACK = 4 << 10, GO_MAX_STACK = 1 << 30 };

// Returns the address of the runtime.m that `g` belongs to, or zero if `g` is not a runtime.g.
// Other programs' records may point at one another too, so the m's first g must also describe a
// plausible stack.
INLINE u64 go_thread_of(u64 g) {
  const u64 m = user_word(g + __builtin_offsetof(struct go_g, m));
  struct go_g own;
  if (m == 0 || bpf_probe_read_user(&own, sizeof own, (const void*)user_word(m)) != 0) return 0;
  const bool holds_stack = own.stack_guard - own.stack_start < GO_MAX_STACK_GUARD &&
                           own.stack_end > own.stack_start + GO_MIN_SYSTEM_STACK;
  return own.m == m && holds_stack ? m : 0;
}

// Go code keeps the running g in a register; C code that it calls finds it in thread-local storage.
INLINE u64 current_go_thread(const struct slot* slot) {
#if UNSPOOL_X86
  return go_thread_of(slot->saved.r14)
             ?: go_thread_of(user_word(thread_pointer(current_task()) - 8));
#else
  return go_thread_of(slot->saved.regs[28])
             ?: go_thread_of(user_word(thread_pointer(current_task()) + 16));
#endif
}

INLINE struct go_stack go_stack_of(const struct go_g* g) {
  return (struct go_stack){g->stack_start, g->stack_end, g->saved_sp, g->saved_pc};
}

// Fills in slot->go.
VERIFIED_ONCE int find_go_stacks(u32 slot_id) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return 0;
  slot->go = (struct go_stacks){};
  const u64 m = current_go_thread(slot);
  if (m == 0) return 0;
  struct go_g g;
  const u64 own = user_word(m);
  bpf_probe_read_user(&g, sizeof g, (const void*)own);
  slot->go.system = go_stack_of(&g);
  for (u64 word = 1; word < GO_M_WORDS; word++) {
    bpf_probe_read_user(&g, sizeof g, (const void*)(user_word(m + 8 * word) ?: own));
    // Two other records point back at the m, and must be passed over. The g for signal handlers has
    // never been scheduled, so it has no saved pc. The thread's runtime.p has its pointer at the
    // same offset as a g does, but holds no stack.
    const bool holds_stack = g.stack_end - g.stack_start - 1 < GO_MAX_STACK;
    if (g.m == m && holds_stack && g.stack_end != slot->go.system.end && g.saved_pc != 0) {
      slot->go.goroutine = go_stack_of(&g);
      break;
    }
  }
  return 0;
}

// Steps from Go's morestack to the goroutine that it is working for. morestack leaves no link to
// the goroutine on the system stack, so the registers come from the goroutine's g.
INLINE enum walk_outcome step_out_of_morestack(u32 slot_id, struct slot* slot) {
  find_go_stacks(slot_id);
  struct registers* registers = &slot->frame.registers;
  const struct go_stack* goroutine = &slot->go.goroutine;
  if (slot->go.system.end == 0 || is_on_go_stack(goroutine, registers->value[SP_REGISTER])) {
    return WALK_HANDED_OFF;
  }
  // The thread has no goroutine any more: it was preempted, and this is the scheduler's own work.
  if (goroutine->end == 0) return WALK_COMPLETE;
  registers->known = REGISTER_BIT(SP_REGISTER) | REGISTER_BIT(PC_REGISTER);
  registers->value[SP_REGISTER] = goroutine->saved_sp;
  registers->value[PC_REGISTER] = goroutine->saved_pc;
  registers->interrupted = 0;
  return WALK_GOES_ON;
}
