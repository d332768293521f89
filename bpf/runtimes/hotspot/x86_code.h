// Recognises the x86-64 instructions by which HotSpot's code moves the stack pointer or makes
// calls. Most of these look at the code that was last read for field().
#pragma once

#include "blobs.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// The first bytes of some instructions, as little-endian numbers.
enum {
  X86_SUB_SP_8 = 0xec8348,
  X86_SUB_SP_32 = 0xec8148,
  X86_ADD_SP_8 = 0xc48348,
  X86_ADD_SP_32 = 0xc48148,
  X86_MOV_FP_SP = 0xec8b48,
  X86_NOP_AFTER_CALL = 0x00841f0f,
  X86_CALL = 0xe8,
  X86_PUSH_AX = 0x50,
  X86_POP_AX = 0x58,
  X86_PUSH_FP = 0x55,
  X86_POP_FP = 0x5d,
};

// The code is read from a little before the program counter.
enum { X86_BEHIND = 64, X86_AHEAD = 160 };

// For a loop over the code. Relating the offset to the loop's counter would make a recent verifier
// go over the whole program twice.
INLINE u64 x86_code_at(const struct runtime_walk* walk, u64 offset) {
  OPAQUE(offset);
  return field(walk, offset);
}

INLINE u32 x86_opcode(const struct runtime_walk* walk, u8 offset) {
  return field(walk, offset) & 0xffffff;
}

// Returns the length of an instruction that pushes or pops a register, or zero if `code` starts
// with any other. `first` is the instruction for rax.
INLINE u32 x86_length_of_stack_move(u64 code, u8 first) {
  enum { HIGH_REGISTER = 0x41 };
  if ((u8)code == HIGH_REGISTER) return (code >> 8 & 0xf8) == first ? 2 : 0;
  return (code & 0xf8) == first && (u8)code != X86_POP_FP ? 1 : 0;
}

// Returns how far the code that has been read will raise the stack pointer, other than to remove
// its frame.
VERIFIED_ONCE u64 hotspot_extra_stack(walk_id id) {
  HOTSPOT_STEP(id);
  const struct runtime_walk* walk = unwinder.walk;
  // C1 checks a type by pushing two registers, calling a stub, and popping them.
  u8 next = X86_BEHIND;
  const u32 push = x86_length_of_stack_move(field(walk, next), X86_PUSH_AX);
  next += push;
  if ((u8)field(walk, next) == X86_CALL) next += 5;
  if ((u32)field(walk, next) == X86_NOP_AFTER_CALL) next += 8;
  const u32 pop = x86_length_of_stack_move(field(walk, next), X86_POP_AX);
  if (pop != 0 && x86_length_of_stack_move(field(walk, next + pop), X86_POP_AX) != 0) {
    return push != 0 ? 8 : 16;
  }
  // A collector's barrier makes room below the frame for the registers that it must save.
  for (u32 offset = X86_BEHIND; offset < X86_BEHIND + X86_AHEAD; offset++) {
    const u64 code = x86_code_at(walk, offset);
    const u32 opcode = code & 0xffffff;
    if (opcode == X86_SUB_SP_8 || opcode == X86_SUB_SP_32) break;
    if (opcode == X86_ADD_SP_8) return (u8)(code >> 32) == X86_POP_FP ? 0 : (u8)(code >> 24);
    if (opcode == X86_ADD_SP_32) return code >> 56 == X86_POP_FP ? 0 : (u32)(code >> 24);
  }
  return 0;
}

// Whether the code that has been read holds pcmpestri, in its SSE or its AVX encoding.
VERIFIED_ONCE int hotspot_is_searching_text(walk_id id) {
  HOTSPOT_STEP(id);
  for (u32 offset = 0; offset < X86_BEHIND + X86_AHEAD; offset++) {
    const u32 code = x86_code_at(unwinder.walk, offset);
    if ((code & 0xffffff) == 0x613a0f || (code & 0xff7f1fff) == 0x617903c4) return true;
  }
  return false;
}

// Whether the frame is only the return address and the saved frame pointer, in a prologue or an
// epilogue.
INLINE bool x86_has_only_frame_record(const struct runtime_walk* walk) {
  const u32 next = x86_opcode(walk, X86_BEHIND);
  if ((u8)next == X86_POP_FP) return true;
  const bool follows_push = (u8)field(walk, X86_BEHIND - 1) == X86_PUSH_FP;
  if (next == X86_MOV_FP_SP) return follows_push;
  return (next == X86_SUB_SP_8 || next == X86_SUB_SP_32) &&
         (follows_push ||
          (u32)field(walk, X86_BEHIND - 4) == ((u32)X86_MOV_FP_SP << 8 | X86_PUSH_FP));
}

// A method calls the interpreter through two instructions at its own end, which load rbx and jump.
INLINE bool x86_is_calling_interpreter(const struct runtime_walk* walk) {
  enum { MOV_BX = 0xbb48 };
  const u8 length = 10;
  return (u16)field(walk, X86_BEHIND) == MOV_BX || (u16)field(walk, X86_BEHIND - length) == MOV_BX;
}

INLINE bool x86_is_indirect_call(u64 code) { return (code & 0x38ff) == 0x10ff; }

// Whether the instruction before `return_address` may have called the current blob. Generated code
// calls it directly or through r10, and native code in any way.
VERIFIED_ONCE int hotspot_is_call_of_blob(walk_id id, u64 return_address) {
  HOTSPOT_STEP(id);
  struct runtime_walk* walk = unwinder.walk;
  enum { MOV_R10 = 0xba49, END = 13 };
  if (!read_object(walk, return_address - END, END)) return false;
  if (!hotspot_is_code(layout, return_address)) {
    return (u8)field(walk, END - 5) == X86_CALL || x86_is_indirect_call(field(walk, END - 2)) ||
           x86_is_indirect_call(field(walk, END - 3)) || x86_is_indirect_call(field(walk, END - 6));
  }
  const u64 near_target = return_address + (s32)field(walk, END - 4);
  const struct hotspot_blob* blob = &at->blob;
  return ((u8)field(walk, END - 5) == X86_CALL && near_target - blob->start < blob->size) ||
         ((u16)field(walk, 0) == MOV_R10 && field(walk, 2) - blob->start < blob->size);
}

// Whether the adapter whose code has been read, up to the program counter, has put the stack
// pointer in r13. The adapter before it ends in a jump to rcx.
VERIFIED_ONCE int hotspot_has_saved_sp(walk_id id) {
  HOTSPOT_STEP(id);
  enum { LEA_R13_SP = 0x246c8d4c, MOV_R13_SP = 0xec8b4c, JUMP_CX = 0xe1ff };
  for (u32 offset = X86_AHEAD - 2; offset-- > 0;) {
    const u32 code = x86_code_at(unwinder.walk, offset);
    if ((u16)code == JUMP_CX) break;
    if (code == LEA_R13_SP || (code & 0xffffff) == MOV_R13_SP) return true;
  }
  return false;
}

END_SHARED
// NOLINTEND
