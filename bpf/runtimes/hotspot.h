// Steps over the frames of the HotSpot JVM, which are on the machine's stack among native ones. For
// each it notes the method or the compilation, and src/runtimes/hotspot reads the names later.
#pragma once

#include "hotspot/compiled.h"
#include "hotspot/continuations.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// A step over a method passes its state to the next step in three registers that no call preserves.
// So the state survives a hand-off, and a step over a native frame forgets it.
enum { HOTSPOT_ENTRY_REGISTER, HOTSPOT_CHUNK_REGISTER, HOTSPOT_CHUNK_END_REGISTER };
enum { HOTSPOT_STATE_REGISTERS = 7 };

INLINE void hotspot_begin_step(const struct unwinder* unwinder, struct hotspot_cursor* at) {
  const struct registers* registers = &unwinder->frame->registers;
  at->own.pc = registers->value[PC_REGISTER];
  at->own.sp = registers->value[SP_REGISTER];
  if (!read_register(unwinder->frame, unwinder->reader, FP_REGISTER, &at->own.fp)) at->own.fp = 0;
  at->is_interrupted = registers->interrupted;
  at->is_partial = false;
  const bool has_state = !registers->interrupted &&
                         (registers->known & HOTSPOT_STATE_REGISTERS) == HOTSPOT_STATE_REGISTERS;
  at->may_be_irregular = !has_state;
  at->entry = has_state ? registers->value[HOTSPOT_ENTRY_REGISTER] : 0;
  at->chunk = has_state ? registers->value[HOTSPOT_CHUNK_REGISTER] : 0;
  at->chunk_end = registers->value[HOTSPOT_CHUNK_END_REGISTER];
}

INLINE void hotspot_end_step(struct unwind_state* frame, const struct hotspot_cursor* at,
                             bool is_method) {
  struct registers* registers = &frame->registers;
  registers->value[PC_REGISTER] = at->caller.pc;
  registers->value[SP_REGISTER] = at->caller.sp;
  registers->value[FP_REGISTER] = at->caller.fp;
  registers->value[HOTSPOT_ENTRY_REGISTER] = at->entry;
  registers->value[HOTSPOT_CHUNK_REGISTER] = at->chunk;
  registers->value[HOTSPOT_CHUNK_END_REGISTER] = at->chunk_end;
  registers->known = REGISTER_BIT(PC_REGISTER) | REGISTER_BIT(SP_REGISTER) |
                     REGISTER_BIT(FP_REGISTER) | (is_method ? HOTSPOT_STATE_REGISTERS : 0);
  registers->interrupted = 0;
  frame->deferred = 0;
}

INLINE enum walk_outcome hotspot_unwind(struct runtime_walk* walk, struct unwind_state* frame,
                                        struct stack_reader* reader) {
  const struct unwinder unwinder = {walk, frame, reader};
  const walk_id id = id_of(walk);
  const struct hotspot_layout* layout = hotspot_layout_of(walk);
  struct hotspot_cursor* at = hotspot_cursor_of(walk);
  if (walk->runtime.kind == 0) return WALK_HANDED_OFF;
  hotspot_begin_step(&unwinder, at);

  const bool is_interpreted = hotspot_is_interpreter(layout, at->own.pc);
  bool is_method = true;
  enum walk_outcome outcome;
  if (is_interpreted) {
    outcome = hotspot_leave_interpreter(id, &unwinder, layout, at);
  } else if (hotspot_is_thaw_stub(layout, at->own.pc)) {
    outcome = hotspot_leave_entry(id, walk, layout, at);
  } else if (hotspot_is_call_stub(layout, at->own.pc)) {
    is_method = false;
    outcome = note_frame(walk, HOTSPOT_CALL_STUB, 0);
    if (!hotspot_leave_java(id, layout, at)) return WALK_HANDED_OFF;
  } else if (!hotspot_find_blob(id)) {
    return WALK_HANDED_OFF;
  } else if (at->blob.is_method) {
    outcome = hotspot_leave_method(id, walk, layout, at);
  } else {
    is_method = false;
    outcome = note_frame(walk, at->blob.start | HOTSPOT_STUB, 0);
    if (!hotspot_leave_stub(id, &unwinder, layout, at)) return WALK_HANDED_OFF;
  }
  if (outcome != WALK_GOES_ON) return outcome;
  if (!hotspot_follow_continuation(id, layout, at, is_interpreted)) return WALK_HANDED_OFF;
  hotspot_end_step(frame, at, is_method || at->entry != 0);
  return WALK_GOES_ON;
}

END_SHARED
// NOLINTEND
