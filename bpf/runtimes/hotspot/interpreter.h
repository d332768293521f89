// Steps over the frames of HotSpot's interpreter. They have a frame pointer, with the method and
// the position in its bytecode at fixed places below it.
#pragma once

#include "machine.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// In bytes below the frame pointer.
enum {
  HOTSPOT_SENDER_SP = 8,  // The caller's stack pointer, before room was made for the locals.
  HOTSPOT_LAST_SP = 16,   // The frame's own stack pointer while it calls a method, or else zero.
  HOTSPOT_METHOD = 24,
};

// Frames in the heap, and some slots in newer JVMs, hold a number of words from the frame pointer
// in place of an address.
INLINE u64 hotspot_address_in_frame(u64 fp, u64 slot) {
  return slot != 0 && slot + HOTSPOT_NEAR < 2 * HOTSPOT_NEAR ? fp + 8 * slot : slot;
}

// `bytecode` is the live bytecode pointer, or zero to go by the one that the frame last saved.
INLINE bool hotspot_leave_interpreted_frame(walk_id id, const struct hotspot_layout* layout,
                                            struct hotspot_cursor* at, u64 bytecode) {
  const u64 fp = at->own.fp;
  const u64 saved = hotspot_word(id, fp + 8 * layout->bytecode_slot);
  const u64 method = hotspot_word(id, fp - HOTSPOT_METHOD);
  if (method == 0 || method % 8 != 0) return false;
  enum { LONGEST_METHOD = 1 << 16 };
  const bool is_live = bytecode != 0 && bytecode - saved + LONGEST_METHOD < 2 * LONGEST_METHOD;
  at->function = method | HOTSPOT_INTERPRETED;
  at->position = is_live ? bytecode : saved;
  const u64 sender = hotspot_address_in_frame(fp, hotspot_word(id, fp - HOTSPOT_SENDER_SP));
  const bool is_found = hotspot_leave_frame(id, fp + 16);
  at->caller.sp = sender;
  return is_found;
}

enum hotspot_activity {
  HOTSPOT_LOST,
  HOTSPOT_IN_METHOD,     // The frame pointer's frame is running its bytecode.
  HOTSPOT_AT_CALL,       // That frame is calling, or has just been returned to.
  HOTSPOT_BETWEEN_CALLS  // A method has no whole frame, and at->caller is its caller.
};

// Works out what an interpreter that was interrupted, or that called native code, is doing.
VERIFIED_ONCE int hotspot_find_activity(walk_id id) {
  HOTSPOT_STEP(id);
  const u64 sp = at->own.sp;
  const u64 fp = at->own.fp;
  const bool has_frame = hotspot_is_near(at, fp);
  const u64 fixed_size = HOTSPOT_INTERPRETER_PADDING - 8 * layout->bytecode_slot;
  if (at->is_interrupted && fp - sp <= fixed_size) {
    const u64 passed = hotspot_register(&unwinder, layout->sender_register);
    const bool is_passed = passed > fp && hotspot_is_near(at, passed);
    if (is_passed || fp - sp < fixed_size) {
      if (!hotspot_leave_frame(id, fp + 16)) return HOTSPOT_LOST;
      at->caller.sp = is_passed ? passed : hotspot_word(id, fp - HOTSPOT_SENDER_SP);
      return HOTSPOT_BETWEEN_CALLS;
    }
  }
  const u64 last_sp = hotspot_address_in_frame(fp, hotspot_word(id, fp - HOTSPOT_LAST_SP));
  if (has_frame && last_sp == 0) return HOTSPOT_IN_METHOD;

  // The frame pointer's frame has called a method. It need not be our caller, because compiled
  // methods leave the frame pointer as they find it.
  bool is_found;
  if (at->is_interrupted) {
    is_found = hotspot_find_calling_frame(id, &unwinder, layout, at, last_sp);
  } else {
    // A method that throws removes its frame, pushes the exception and the return address, and asks
    // the JVM for the caller's handler.
    const u64 slot = hotspot_find_code_word(id, sp, 4);
    is_found = slot != 0 && hotspot_set_caller(layout, at, hotspot_word(id, slot),
                                               (slot + 16) & -(u64)(UNSPOOL_X86 ? 8 : 16), fp);
  }
  if (is_found && !hotspot_is_interpreter(layout, at->caller.pc)) return HOTSPOT_BETWEEN_CALLS;
  enum { ARGUMENTS_ONLY = 64 };
  return has_frame && (is_found || last_sp <= sp + ARGUMENTS_ONLY) ? HOTSPOT_AT_CALL : HOTSPOT_LOST;
}

INLINE bool hotspot_leave_interpreter(walk_id id, const struct unwinder* unwinder,
                                      const struct hotspot_layout* layout,
                                      struct hotspot_cursor* at) {
  const int activity = at->may_be_irregular ? hotspot_find_activity(id) : HOTSPOT_AT_CALL;
  at->function = HOTSPOT_CALLING;
  if (activity == HOTSPOT_LOST) return false;
  if (activity == HOTSPOT_BETWEEN_CALLS) return true;
  const bool is_running = activity == HOTSPOT_IN_METHOD && at->is_interrupted;
  const u64 bytecode = is_running ? hotspot_register(unwinder, HOTSPOT_BYTECODE_REGISTER) : 0;
  return hotspot_leave_interpreted_frame(id, layout, at, bytecode);
}

END_SHARED
// NOLINTEND
