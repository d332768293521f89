// Steps over the frames of the HotSpot JVM, which are on the machine's stack among native ones. For
// each it notes the method or the compilation, and src/runtimes/hotspot reads the names later.
#pragma once

#include "hotspot/compiled.h"
#include "hotspot/continuations.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// A step over a method passes its state to the next step in four registers that no call preserves.
// So the state survives a hand-off, and a step over a native frame forgets it.
enum {
  HOTSPOT_ENTRY_REGISTER,
  HOTSPOT_CHUNK_REGISTER,
  HOTSPOT_CHUNK_END_REGISTER,
  HOTSPOT_YIELD_REGISTER = 4,  // On x86-64, number 3 is rbx.
};
enum { HOTSPOT_STATE_REGISTERS = 0x17 };  // A bit for each.

INLINE void hotspot_begin_step(const struct unwinder* unwinder, struct hotspot_cursor* at) {
  const struct registers* registers = &unwinder->frame->registers;
  at->own.pc = registers->value[PC_REGISTER];
  at->own.sp = registers->value[SP_REGISTER];
  if (!read_register(unwinder->frame, unwinder->reader, FP_REGISTER, &at->own.fp)) at->own.fp = 0;
  at->is_interrupted = registers->interrupted;
  at->function = at->position = at->is_partial = 0;
  const bool has_state = !registers->interrupted &&
                         (registers->known & HOTSPOT_STATE_REGISTERS) == HOTSPOT_STATE_REGISTERS;
  at->may_be_irregular = !has_state;
  at->entry = has_state ? registers->value[HOTSPOT_ENTRY_REGISTER] : 0;
  at->chunk = has_state ? registers->value[HOTSPOT_CHUNK_REGISTER] : 0;
  at->chunk_end = registers->value[HOTSPOT_CHUNK_END_REGISTER];
  at->yielded_at = has_state ? registers->value[HOTSPOT_YIELD_REGISTER] : 0;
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
  registers->value[HOTSPOT_YIELD_REGISTER] = at->yielded_at;
  registers->known = REGISTER_BIT(PC_REGISTER) | REGISTER_BIT(SP_REGISTER) |
                     REGISTER_BIT(FP_REGISTER) | (is_method ? HOTSPOT_STATE_REGISTERS : 0);
  registers->interrupted = 0;
  frame->deferred = 0;
}

// Fills in the note and at->caller. This and the functions that it calls return whether they have
// found the caller.
INLINE bool hotspot_find_caller(walk_id id, const struct unwinder* unwinder,
                                const struct hotspot_layout* layout, struct hotspot_cursor* at) {
  const u64 pc = at->own.pc;
  if (hotspot_is_interpreter(layout, pc)) {
    return hotspot_leave_interpreter(id, unwinder, layout, at);
  }
  if (hotspot_is_thaw_stub(layout, pc)) return hotspot_leave_entry(id, at);
  if (hotspot_is_call_stub(layout, pc)) {
    at->function = HOTSPOT_CALL_STUB;
    return hotspot_leave_java(id, at);
  }
  if (!hotspot_find_blob(id)) return false;
  if (at->blob.is_method) return hotspot_leave_method(id, unwinder->walk, layout, at);
  at->function = at->blob.start | HOTSPOT_STUB;
  return hotspot_leave_stub(id, unwinder, layout, at);
}

INLINE enum walk_outcome hotspot_unwind(struct runtime_walk* walk, struct unwind_state* frame,
                                        struct stack_reader* reader) {
  const struct unwinder unwinder = {walk, frame, reader};
  const walk_id id = id_of(walk);
  const struct hotspot_layout* layout = hotspot_layout_of(walk);
  struct hotspot_cursor* at = hotspot_cursor_of(walk);
  if (walk->runtime.kind == 0) return WALK_HANDED_OFF;
  hotspot_begin_step(&unwinder, at);

  const bool is_found = hotspot_find_caller(id, &unwinder, layout, at);
  // Chunks will have changed by the time that user space could read them.
  const enum walk_outcome failure = at->chunk != 0 ? WALK_BETWEEN_FRAMES : WALK_HANDED_OFF;
  if (at->function == 0) return failure;
  const enum walk_outcome outcome = note_frame(walk, at->function, at->position);
  if (outcome != WALK_GOES_ON) return outcome;
  // The outermost frame in a chunk has no return address of its own.
  const u64 kind = at->function & HOTSPOT_NOTE_MASK;
  const bool is_method = kind != HOTSPOT_STUB && kind != HOTSPOT_CALL_STUB;
  if (!is_found && (at->chunk == 0 || kind > HOTSPOT_COMPILED)) return failure;
  if (!hotspot_follow_continuation(id, layout, at, kind == HOTSPOT_INTERPRETED)) {
    return WALK_BETWEEN_FRAMES;
  }
  hotspot_end_step(frame, at, is_method || at->entry != 0);
  return WALK_GOES_ON;
}

END_SHARED
// NOLINTEND
