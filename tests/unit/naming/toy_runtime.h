// The hooks of a made-up runtime, written as those in bpf/runtimes/ are. Its frames have no frame
// pointer: each holds a method, a position in that method, and the return address.
#pragma once

#include "bpf/runtimes/walker.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

RUNTIME_DATA toy_layout { u8 frame_size; };
DEFINE_LAYOUT(toy)

INLINE enum walk_outcome toy_unwind(struct runtime_walk* walk, struct unwind_state* frame,
                                    struct stack_reader* reader) {
  const u64 sp = frame->registers.value[SP_REGISTER];
  const struct rule rule = {toy_layout_of(walk)->frame_size, RULE_STACK, SP_REGISTER, -1, 0, 0};
  u64 method = 0;
  u64 position = 0;
  if (!read_stack(reader, sp, &method) || !read_stack(reader, sp + 8, &position) ||
      step(frame, reader, rule) != WALK_GOES_ON) {
    return WALK_HANDED_OFF;
  }
  return note_frame(walk, method, (s32)position);
}

END_SHARED
// NOLINTEND
