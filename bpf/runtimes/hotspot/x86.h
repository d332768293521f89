// Steps over HotSpot's compiled methods and stubs on x86-64, at any instruction. The JVM describes
// a frame only at its calls, so elsewhere its shape is worked out from the code around it.
#pragma once

#include "blobs.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

enum { HOTSPOT_BYTECODE_REGISTER = 13, HOTSPOT_INTERPRETER_PADDING = 0 };

// The first three bytes of some instructions, as little-endian numbers.
enum {
  X86_SUB_SP_8 = 0xec8348,
  X86_SUB_SP_32 = 0xec8148,
  X86_ADD_SP_8 = 0xc48348,
  X86_ADD_SP_32 = 0xc48148,
  X86_MOV_FP_SP = 0xec8b48,
  X86_PUSH_FP = 0x55,
  X86_POP_FP = 0x5d,
};

// The code is read from a little before the program counter.
enum { X86_BEHIND = 8, X86_AHEAD = 160 };

INLINE u32 x86_opcode(const struct runtime_walk* walk, u8 offset) {
  return field(walk, offset) & 0xffffff;
}

// Returns how far the code that has been read will raise the stack pointer, other than to remove
// its frame. The collectors' barriers save registers below the frame before they call the JVM.
VERIFIED_ONCE u64 hotspot_extra_stack(walk_id id) {
  HOTSPOT_STEP(id);
  for (u32 offset = X86_BEHIND; offset < X86_BEHIND + X86_AHEAD; offset++) {
    const u64 code = field(unwinder.walk, offset);
    const u32 opcode = code & 0xffffff;
    if (opcode == X86_SUB_SP_8 || opcode == X86_SUB_SP_32) break;
    if (opcode == X86_ADD_SP_8) return (u8)(code >> 32) == X86_POP_FP ? 0 : (u8)(code >> 24);
    if (opcode == X86_ADD_SP_32) return code >> 56 == X86_POP_FP ? 0 : (u32)(code >> 24);
  }
  return 0;
}

// Whether the frame is only the return address and the saved frame pointer, in a prologue or an
// epilogue.
INLINE bool x86_has_only_frame_record(const struct runtime_walk* walk) {
  const u32 next = x86_opcode(walk, X86_BEHIND);
  if ((u8)next == X86_POP_FP) return true;
  const bool follows_push = (u8)field(walk, X86_BEHIND - 1) == X86_PUSH_FP;
  if (next == X86_MOV_FP_SP) return follows_push;
  return (next == X86_SUB_SP_8 || next == X86_SUB_SP_32) &&
         (follows_push || (u32)field(walk, X86_BEHIND - 4) == ((u32)X86_MOV_FP_SP << 8 | X86_PUSH_FP));
}

// Steps over a frame whose blob gives its size. A whole frame leaves the stack pointer a multiple
// of 16, so one that is not has either no frame, or something pushed on top of it.
VERIFIED_ONCE int hotspot_leave_irregular_frame(walk_id id) {
  HOTSPOT_STEP(id);
  struct runtime_walk* walk = unwinder.walk;
  u64 sp = at->own.sp;
  if (at->is_interrupted && sp % 16 != 0) {
    const u64 top = hotspot_word(id, sp);
    at->is_partial = hotspot_set_caller(layout, at, top, sp + 8, at->own.fp);
    if (at->is_partial) return true;
    // The intrinsic for String.indexOf pushes the stack pointer that it will go back to.
    if (top - sp <= 64) return hotspot_leave_frame(id, layout, at, top + at->blob.frame_size);
  }
  read_object(walk, at->own.pc - X86_BEHIND, X86_BEHIND + X86_AHEAD + 8);
  if (at->is_interrupted && x86_has_only_frame_record(walk)) {
    at->is_partial = hotspot_leave_frame(id, layout, at, sp + 16);
    if (at->is_partial) return true;
  }
  sp += hotspot_extra_stack(id);
  const bool is_found = hotspot_leave_frame(id, layout, at, sp + sp % 16 + at->blob.frame_size);
  // C2 may make room for the frame first, and only then save the frame pointer in it.
  if (at->is_interrupted && x86_opcode(walk, X86_BEHIND - 7) == X86_SUB_SP_32 &&
      at->own.pc < at->blob.frame_complete) {
    at->caller.fp = at->own.fp;
  }
  return is_found;
}

// Whether the instruction before `return_address` calls into the current blob: either directly, or
// through an address that was just put in r10.
VERIFIED_ONCE int hotspot_is_call_of_blob(walk_id id, u64 return_address) {
  HOTSPOT_STEP(id);
  struct runtime_walk* walk = unwinder.walk;
  enum { CALL = 0xe8, MOV_R10 = 0xba49, LONGEST = 13 };
  if (!read_object(walk, return_address - LONGEST, LONGEST)) return false;
  const u64 near_target = return_address + (s32)field(walk, LONGEST - 4);
  const struct hotspot_blob* blob = &at->blob;
  return ((u8)field(walk, LONGEST - 5) == CALL && near_target - blob->start < blob->size) ||
         ((u16)field(walk, 0) == MOV_R10 && field(walk, 2) - blob->start < blob->size);
}

// Takes the word at `slot` as the return address. The frame pointer is the caller's if it points
// above that. Otherwise the stub has saved the caller's, where it points or next to the slot.
INLINE bool x86_return_by_slot(walk_id id, const struct hotspot_layout* layout,
                               struct hotspot_cursor* at, u64 slot) {
  u64 fp = at->own.fp;
  if (fp - slot >= HOTSPOT_NEAR) fp = hotspot_word(id, hotspot_is_near(at, fp) ? fp : slot - 8);
  return hotspot_set_caller(layout, at, hotspot_word(id, slot), slot + 8, fp);
}

// Searches up the stack from `start` for the call that led to the current blob.
INLINE bool x86_search_for_call(walk_id id, const struct hotspot_layout* layout,
                                struct hotspot_cursor* at, u64 start, int rounds) {
  enum { WORDS = 32 };
  for (int round = 0; round < rounds; round++) {
    const u64 slot = hotspot_find_code_word(id, start, WORDS);
    if (slot != 0 && hotspot_is_call_of_blob(id, hotspot_word(id, slot))) {
      return x86_return_by_slot(id, layout, at, slot);
    }
    start = slot != 0 ? slot + 8 : start + 8 * WORDS;
  }
  return false;
}

// An adapter has no frame. It holds the return address in rax while it moves the stack pointer,
// and from then on r13 has the caller's stack pointer.
VERIFIED_ONCE int hotspot_leave_adapter(walk_id id) {
  HOTSPOT_STEP(id);
  const u64 sender = hotspot_register(&unwinder, layout->sender_register);
  // While an adapter calls the JVM, r13 points at the return address. Only user space knows r13.
  if (!at->is_interrupted) {
    return hotspot_set_caller(layout, at, hotspot_word(id, sender), sender + 8, at->own.fp);
  }
  const u64 held = hotspot_register(&unwinder, X86_AX);
  const u64 top = hotspot_word(id, at->own.sp);
  if (hotspot_is_code(layout, top) && (top != held || !hotspot_is_near(at, sender))) {
    return hotspot_set_caller(layout, at, top, at->own.sp + 8, at->own.fp);
  }
  return hotspot_set_caller(layout, at, held, hotspot_is_near(at, sender) ? sender : at->own.sp,
                            at->own.fp);
}

// Steps over a stub that does not say how large its frame is. Most have a frame pointer or no frame
// at all, but some only push registers, and some use the frame pointer's register for data.
VERIFIED_ONCE int hotspot_leave_unsized_stub(walk_id id) {
  HOTSPOT_STEP(id);
  const u64 sp = at->own.sp;
  const u64 top = hotspot_word(id, sp);
  if (at->is_interrupted && hotspot_set_caller(layout, at, top, sp + 8, at->own.fp)) return true;
  if (hotspot_is_near(at, at->own.fp) && x86_search_for_call(id, layout, at, at->own.fp + 8, 1)) {
    return true;
  }
  if (x86_search_for_call(id, layout, at, sp, 12)) return true;
  // No call led here if the stub was jumped to, as those that unwind exceptions are.
  const u64 slot = hotspot_find_code_word(id, sp, 4);
  return slot != 0 && x86_return_by_slot(id, layout, at, slot);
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
