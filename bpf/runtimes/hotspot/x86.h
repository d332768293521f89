// Steps over HotSpot's compiled methods and stubs on x86-64, at any instruction. The JVM describes
// a frame only at its calls, so elsewhere its shape is worked out from the code around it.
#pragma once

#include "x86_code.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

enum { HOTSPOT_BYTECODE_REGISTER = 13, HOTSPOT_INTERPRETER_PADDING = 0 };

// Looks a little further up for the end of a frame that has pushed something unforeseen. Only a
// caller that is sure to be this frame's is taken: one that called it directly, or the interpreter.
INLINE bool x86_search_for_frame_end(walk_id id, const struct hotspot_layout* layout,
                                     struct hotspot_cursor* at, u64 end) {
  enum { TRIES = 16 };
  for (int tries = 0; tries < TRIES; tries++) {
    end += 16;
    if (!hotspot_leave_frame(id, end)) continue;
    if (hotspot_is_interpreter(layout, at->caller.pc)) return at->caller.fp - end < HOTSPOT_NEAR;
    return hotspot_is_call_of_blob(id, at->caller.pc);
  }
  return false;
}

// Steps over a frame whose blob gives its size. A whole frame leaves the stack pointer a multiple
// of 16, so one that is not has either no frame, or something pushed on top of it.
VERIFIED_ONCE int hotspot_leave_irregular_frame(walk_id id) {
  HOTSPOT_STEP(id);
  struct runtime_walk* walk = unwinder.walk;
  u64 sp = at->own.sp;
  hotspot_read_code(walk, at->own.pc - X86_BEHIND, X86_BEHIND + X86_AHEAD + 8);
  const u64 top = at->is_interrupted ? hotspot_word(id, sp) : 0;
  // The intrinsic for String.indexOf pushes the stack pointer that it will go back to. Elsewhere
  // such a word may be left over from an earlier frame.
  enum { MOST_PUSHED = 64 };
  if (top - sp <= MOST_PUSHED && top % 16 == 0 && hotspot_is_searching_text(id) &&
      hotspot_leave_frame(id, top + at->blob.frame_size)) {
    return true;
  }
  if (at->is_interrupted && sp % 16 != 0) {
    if (top - at->blob.start < at->blob.size && x86_is_calling_interpreter(walk)) {
      at->own.pc = top;
      return hotspot_leave_frame(id, sp + 8 + at->blob.frame_size);
    }
    at->is_partial = hotspot_set_caller(layout, at, top, sp + 8, at->own.fp);
    if (at->is_partial) return true;
  }
  if (at->is_interrupted && x86_has_only_frame_record(walk)) {
    at->is_partial = hotspot_leave_frame(id, sp + 16);
    if (at->is_partial) return true;
  }
  if (at->blob.is_method) sp += hotspot_extra_stack(id);
  const u64 end = sp + sp % 16 + at->blob.frame_size;
  if (!hotspot_leave_frame(id, end)) {
    return at->blob.is_method && x86_search_for_frame_end(id, layout, at, end);
  }
  // C2 may make room for the frame first, and only then save the frame pointer in it.
  if (at->is_interrupted && x86_opcode(walk, X86_BEHIND - 7) == X86_SUB_SP_32 &&
      at->own.pc < at->blob.frame_complete) {
    at->caller.fp = at->own.fp;
  }
  return true;
}

// Takes the word at `slot` as the return address. The frame pointer is the caller's if it points
// above that. Otherwise the stub has saved the caller's, where it points or next to the slot.
INLINE void x86_return_by_slot(walk_id id, const struct hotspot_layout* layout,
                               struct hotspot_cursor* at, u64 slot) {
  u64 fp = at->own.fp;
  if (slot != at->own.sp && fp - slot >= HOTSPOT_NEAR) {
    fp = hotspot_word(id, hotspot_is_near(at, fp) ? fp : slot - 8);
  }
  hotspot_set_caller(layout, at, hotspot_word(id, slot), slot + 8, fp);
}

// Returns where the return address of a stub is that does not say how large its frame is, or zero.
// Most have a frame pointer or no frame at all, but some only push registers, and some use the
// frame pointer's register for data.
INLINE u64 x86_find_return_slot(walk_id id, const struct hotspot_layout* layout,
                                const struct hotspot_cursor* at) {
  const u64 sp = at->own.sp;
  const u64 fp = at->own.fp;
  if (at->is_interrupted && hotspot_is_call_of_blob(id, hotspot_word(id, sp))) return sp;
  if (hotspot_is_near(at, fp)) {
    // Further up, a frame with a native caller could be that of the call stub.
    enum { SMALL_FRAME = 64 };
    const u64 pc = hotspot_word(id, fp + 8);
    const bool may_be_own = hotspot_is_code(layout, pc) || fp - sp <= SMALL_FRAME;
    if (may_be_own && hotspot_is_call_of_blob(id, pc)) return fp + 8;
    // The barrier at a method's entry pushes a word before the frame pointer.
    if (pc == (u64)-1) return fp + 16;
  }
  enum { WORDS = 32, ROUNDS = 12 };
  u64 start = sp;
  for (int round = 0; round < ROUNDS; round++) {
    const u64 slot = hotspot_find_code_word(id, start, WORDS);
    if (slot != 0 && hotspot_is_call_of_blob(id, hotspot_word(id, slot))) return slot;
    start = slot != 0 ? slot + 8 : start + 8 * WORDS;
    OPAQUE(start);
  }
  // No call led here if the stub was jumped to, as those that unwind exceptions are.
  return hotspot_find_code_word(id, sp, at->is_interrupted ? 1 : 4);
}

VERIFIED_ONCE int hotspot_leave_unsized_stub(walk_id id) {
  HOTSPOT_STEP(id);
  const u64 slot = x86_find_return_slot(id, layout, at);
  if (slot != 0) x86_return_by_slot(id, layout, at, slot);
  return slot != 0;
}

// An adapter has no frame. It holds the return address in rax while it moves the stack pointer. One
// that leads to the interpreter first saves the caller's stack pointer in r13.
VERIFIED_ONCE int hotspot_leave_adapter(walk_id id) {
  HOTSPOT_STEP(id);
  const u64 sp = at->own.sp;
  const u64 r13 = hotspot_register(&unwinder, layout->sender_register);
  // While an adapter calls the JVM, r13 points at the return address. Only user space knows r13.
  if (!at->is_interrupted) {
    return hotspot_is_near(at, r13) &&
           hotspot_set_caller(layout, at, hotspot_word(id, r13), r13 + 8, at->own.fp);
  }
  read_object(unwinder.walk, at->own.pc - X86_AHEAD, X86_AHEAD + 8);
  const bool is_saved = hotspot_is_near(at, r13) && hotspot_has_saved_sp(id);
  enum { MOV_TOP_AX = 0x24048948 };
  const u32 next = field(unwinder.walk, X86_AHEAD);
  const u64 top = hotspot_word(id, sp);
  const bool is_held = !hotspot_is_code(layout, top) || (u8)next == X86_PUSH_AX ||
                       next == MOV_TOP_AX || (is_saved && r13 == sp);
  const u64 pc = is_held ? hotspot_register(&unwinder, X86_AX) : top;
  u64 sender = is_held ? sp : sp + 8;
  if (is_saved) sender = hotspot_word(id, r13) == pc ? r13 + 8 : r13;
  return hotspot_set_caller(layout, at, pc, sender, at->own.fp);
}

// Finds the caller while the interpreter is entering or leaving a method, and so has no frame for
// it. On the way in r13 has the caller's stack pointer, and on the way out rbx has. `callers_sp` is
// the stack pointer that the frame at the frame pointer had when it last called a method.
INLINE bool hotspot_find_calling_frame(walk_id id, const struct unwinder* unwinder,
                                       const struct hotspot_layout* layout,
                                       struct hotspot_cursor* at, u64 callers_sp) {
  const u64 r13 = hotspot_register(unwinder, layout->sender_register);
  const bool is_entering = hotspot_is_near(at, r13);
  const u64 sender = is_entering ? r13 : hotspot_register(unwinder, X86_BX);
  if (!hotspot_is_near(at, sender) || sender == callers_sp) return false;
  const u64 held = is_entering ? hotspot_register(unwinder, X86_AX) : r13;
  const u64 top = hotspot_word(id, at->own.sp);
  return hotspot_set_caller(layout, at, hotspot_is_code(layout, top) ? top : held, sender,
                            at->own.fp);
}

END_SHARED
// NOLINTEND
