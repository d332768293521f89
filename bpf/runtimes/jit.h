// Steps over code that a process made at run time and that no other runtime has claimed. Such code
// has no unwind table, so the step relies on its frame pointer.
#pragma once

#include "walker.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// A frame pointer this little below the stack pointer points at a frame that has returned. One that
// is further below may be on another stack.
enum { JIT_DEAD_STACK_SIZE = 1 << 20 };

INLINE enum walk_outcome jit_unwind(__attribute__((unused)) struct runtime_walk* walk,
                                    struct unwind_state* frame, struct stack_reader* reader) {
  u64 fp = 0;
  if (!read_register(frame, reader, FP_REGISTER, &fp) || fp % sizeof(u64) != 0 ||
      frame->registers.value[SP_REGISTER] - fp - 1 < JIT_DEAD_STACK_SIZE) {
    return WALK_HANDED_OFF;
  }
  const enum walk_outcome outcome = step(frame, reader, frame_pointer_rule());
  // On arm64 a frame pointer does not give the caller's stack pointer. Only user space can go on
  // without that, so there the kernel's view leaves this code out.
  if (!UNSPOOL_X86 && outcome == WALK_GOES_ON) frame->registers.known &= ~REGISTER_BIT(SP_REGISTER);
  return outcome;
}

END_SHARED
// NOLINTEND
