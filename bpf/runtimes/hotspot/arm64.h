// Steps over HotSpot's compiled methods and stubs on arm64, at any instruction. The JVM describes
// a frame only at its calls, so elsewhere its shape is worked out from the code that comes next.
#pragma once

#include "blobs.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

enum { HOTSPOT_BYTECODE_REGISTER = 22, HOTSPOT_INTERPRETER_PADDING = 8 };

enum { ARM64_AHEAD = 48 };  // In instructions.

// Returns how far an instruction moves the stack pointer up: an addition or subtraction of a
// constant, or a load or store of a pair that writes its address back.
INLINE s64 arm64_stack_change(u32 instruction) {
  if ((instruction & 0xbf8003ff) == 0x910003ff) {
    const s64 amount = (s64)(instruction >> 10 & 0xfff) << (instruction >> 22 & 1 ? 12 : 0);
    return instruction >> 30 & 1 ? -amount : amount;
  }
  if ((instruction & 0xfe8003e0) != 0xa88003e0) return 0;
  return 8 * (s64)((s32)(instruction << 10) >> 25);
}

INLINE bool arm64_restores_frame_record(u32 instruction) {
  return (instruction & 0xfe407fff) == 0xa8407bfd;  // ldp x29, x30, [sp...]
}

INLINE bool arm64_is_return(u32 instruction) { return instruction == 0xd65f03c0; }

// Whether it is a call or an unconditional jump.
INLINE bool arm64_leaves(u32 instruction) {
  return (instruction & 0x7c000000) == 0x14000000 || (instruction & 0xff9ffc1f) == 0xd61f0000;
}

// Returns how far the rest of the prologue, which has been read, will lower the stack pointer.
VERIFIED_ONCE u64 hotspot_unbuilt_stack(walk_id id) {
  HOTSPOT_STEP(id);
  const u64 left = (at->blob.frame_complete - at->own.pc) / 4;
  u64 size = 0;
  for (u32 index = 0; index < ARM64_AHEAD && index < left; index++) {
    size -= arm64_stack_change(field(unwinder.walk, 4 * index));
    OPAQUE(size);
  }
  return size;
}

// Follows the code that has been read for as long as it only raises the stack pointer. Returns true
// if that settles where the caller is, and otherwise leaves the frame's end in at->caller.sp.
VERIFIED_ONCE int hotspot_follow_epilogue(walk_id id) {
  HOTSPOT_STEP(id);
  at->caller.sp = at->own.sp;
  for (u32 index = 0; index < ARM64_AHEAD; index++) {
    const u32 instruction = field(unwinder.walk, 4 * index);
    const s64 change = arm64_stack_change(instruction);
    if (arm64_is_return(instruction)) return true;
    if (arm64_restores_frame_record(instruction)) {
      const u64 offset = 8 * (instruction >> 15 & 0x7f);
      at->caller.sp += change != 0 ? 16 : offset + 16;
      return false;
    }
    if (change < 0 || arm64_leaves(instruction)) break;
    at->caller.sp += change;
  }
  at->caller.sp += at->blob.frame_size;
  return false;
}

// Steps over a frame whose blob gives its size. The link register has the return address until the
// prologue is over, and again once the epilogue has restored it.
VERIFIED_ONCE int hotspot_leave_irregular_frame(walk_id id) {
  HOTSPOT_STEP(id);
  const u64 link = hotspot_register(&unwinder, ARM64_LR);
  hotspot_read_code(unwinder.walk, at->own.pc, 4 * ARM64_AHEAD);
  if (at->is_interrupted && at->own.pc < at->blob.frame_complete) {
    const u64 unbuilt = hotspot_unbuilt_stack(id);
    const bool is_far = at->blob.frame_complete - at->own.pc > 4 * ARM64_AHEAD;
    const u64 end = is_far ? at->own.sp : at->own.sp + at->blob.frame_size - unbuilt;
    at->is_partial = true;
    // The entry barrier is a call, by when the frame is there.
    if (without_signature(link) - at->blob.start < at->blob.size && unbuilt == 0) {
      if (hotspot_leave_frame(id, end)) return true;
    }
    const bool has_frame_pointer = at->own.fp + 16 == end;
    return hotspot_set_caller(layout, at, link, end,
                              has_frame_pointer ? hotspot_word(id, at->own.fp) : at->own.fp);
  }
  at->is_partial = hotspot_follow_epilogue(id);
  if (at->is_partial) return hotspot_set_caller(layout, at, link, at->caller.sp, at->own.fp);
  return hotspot_leave_frame(id, at->caller.sp);
}

// Steps over a stub that does not say how large its frame is. It has a frame pointer, or no frame.
VERIFIED_ONCE int hotspot_leave_unsized_stub(walk_id id) {
  HOTSPOT_STEP(id);
  const u64 link = without_signature(hotspot_register(&unwinder, ARM64_LR));
  const bool has_called = !at->is_interrupted || link - at->blob.start < at->blob.size;
  if (hotspot_is_near(at, at->own.fp)) {
    const bool has_java_caller = hotspot_leave_frame(id, at->own.fp + 16);
    if (has_called ? has_java_caller : at->caller.pc == link) return true;
  }
  hotspot_set_caller(layout, at, link, at->own.sp, at->own.fp);
  return !has_called && link != 0;
}

// An adapter has no frame, unless it calls the JVM. It saves the stack pointer before it moves it.
VERIFIED_ONCE int hotspot_leave_adapter(walk_id id) {
  HOTSPOT_STEP(id);
  if (!at->is_interrupted) return hotspot_leave_frame(id, at->own.fp + 16);
  enum { BEHIND = 32 };
  const u32 save = 0x910003e0 | layout->sender_register;  // mov xN, sp
  const u64 link = hotspot_register(&unwinder, ARM64_LR);
  u64 sp = at->own.sp;
  read_object(unwinder.walk, at->own.pc - 4 * BEHIND, 4 * BEHIND);
  for (u32 index = BEHIND; index-- > 0;) {
    const u32 instruction = field(unwinder.walk, 4 * index);
    if (instruction == save) sp = hotspot_register(&unwinder, layout->sender_register);
    if (instruction == save || arm64_leaves(instruction)) break;
  }
  return hotspot_set_caller(layout, at, link, sp, at->own.fp);
}

// Finds the caller while the interpreter is entering or leaving a method, and so has no frame for
// it. The link register has the return address all the while.
INLINE bool hotspot_find_calling_frame(__attribute__((unused)) walk_id id,
                                       const struct unwinder* unwinder,
                                       const struct hotspot_layout* layout,
                                       struct hotspot_cursor* at,
                                       __attribute__((unused)) u64 callers_sp) {
  // On the way out, the last two instructions are one that restores the stack pointer from a
  // register, and the return.
  const u64 code = read_word(unwinder->walk, at->own.pc);
  const u64 source = arm64_is_return(code)         ? (u64)ARM64_SP
                     : arm64_is_return(code >> 32) ? code >> 5 & 31
                                                   : layout->sender_register;
  const u64 sender = hotspot_register(unwinder, source) & -(u64)16;
  return hotspot_is_near(at, sender) &&
         hotspot_set_caller(layout, at, hotspot_register(unwinder, ARM64_LR), sender, at->own.fp);
}

END_SHARED
// NOLINTEND
