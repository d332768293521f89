// The step out of Go's morestack, which leaves no link on the system stack to the goroutine that it
// is working for. The runtime's own records have one.
#pragma once

#include "slot.h"

// The same in every version that we read.
enum { GO_G_M = 48, GO_G_SAVED_SP = 56 };

// `curg_offset` is where a thread's record points to its goroutine's.
VERIFIED_ONCE int step_to_goroutine(u32 slot_id, u32 curg_offset) {
#if UNSPOOL_X86
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return WALK_HANDED_OFF;
  // Go code keeps the running g in r14. A thread's record starts with the g of its system stack.
  const u64 thread = user_word(slot->saved.r14 + GO_G_M);
  if (thread == 0 || user_word(thread) != slot->saved.r14) return WALK_HANDED_OFF;
  const u64 goroutine = user_word(thread + curg_offset);
  // It was preempted, and this is now the scheduler's own work.
  if (goroutine == 0) return WALK_COMPLETE;

  u64 sp_and_pc[2];
  if (bpf_probe_read_user(sp_and_pc, sizeof sp_and_pc, (const void*)(goroutine + GO_G_SAVED_SP))) {
    return WALK_HANDED_OFF;
  }
  struct registers* registers = &slot->frame.registers;
  registers->known = REGISTER_BIT(SP_REGISTER) | REGISTER_BIT(PC_REGISTER);
  registers->value[SP_REGISTER] = sp_and_pc[0];
  registers->value[PC_REGISTER] = sp_and_pc[1];
  registers->interrupted = 0;
  return WALK_GOES_ON;
#else
  return WALK_HANDED_OFF;
#endif
}
