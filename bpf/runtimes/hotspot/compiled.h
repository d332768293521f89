// Steps over the frames of HotSpot's compiled methods and stubs.
#pragma once

#include "machine.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

INLINE bool hotspot_leave_method(walk_id id, struct runtime_walk* walk,
                                 const struct hotspot_layout* layout, struct hotspot_cursor* at) {
  const struct hotspot_blob* blob = &at->blob;
  const bool is_found = at->may_be_irregular
                            ? hotspot_leave_irregular_frame(id)
                            : hotspot_leave_frame(id, at->own.sp + blob->frame_size);
  // Of the methods that call the JVM, only Continuation.doYield has so small a frame.
  if (at->may_be_irregular && blob->frame_size == 16) at->yielded_at = at->caller.pc;
  u64 pc = at->own.pc;
  // To deoptimise a frame, the JVM makes its callee return to a handler, and keeps the real return
  // address in the frame.
  if (pc == blob->deopt_handler || pc == blob->handle_deopt_handler) {
    pc = hotspot_word(id, at->own.sp + (s32)read_word(walk, blob->start + layout->original_pc));
  }
  const u64 compilation = read_word(walk, blob->start + layout->compile_id) << 32;
  const bool has_position =
      !at->is_partial && pc >= blob->frame_complete && pc - blob->start <= blob->size;
  at->function = compilation | (blob->start - layout->code_start) | HOTSPOT_COMPILED;
  at->position = has_position ? pc - blob->start : 0;
  return is_found;
}

// Native code calls Java through the call stub, which is this long on either side of that call.
enum { HOTSPOT_CALL_STUB_BEFORE = 128, HOTSPOT_CALL_STUB_AFTER = 64 };

INLINE bool hotspot_is_call_stub(const struct hotspot_layout* layout, u64 pc) {
  return pc - layout->code_start - layout->call_stub_return + HOTSPOT_CALL_STUB_BEFORE <
         HOTSPOT_CALL_STUB_BEFORE + HOTSPOT_CALL_STUB_AFTER;
}

// Steps over a stub that calls Java code. It has a frame pointer, and native code called it.
INLINE bool hotspot_leave_java(walk_id id, struct hotspot_cursor* at) {
  hotspot_leave_frame(id, at->own.fp + 16);
  return hotspot_is_near(at, at->own.fp) && at->caller.pc != 0;
}

INLINE bool hotspot_leave_stub(walk_id id, const struct unwinder* unwinder,
                               const struct hotspot_layout* layout, struct hotspot_cursor* at) {
  const struct hotspot_blob* blob = &at->blob;
  const u64 sp = at->own.sp;
  const u64 fp = at->own.fp;
  if (!at->may_be_irregular && blob->frame_size == 0) return hotspot_leave_java(id, at);
  if (blob->frame_size != 0) {
    // A frame pointer this close can only be the stub's own, as an interpreted frame is larger.
    enum { SLACK = 48 };
    if (fp - sp < blob->frame_size + SLACK && hotspot_leave_frame(id, fp + 16)) return true;
    if (hotspot_leave_irregular_frame(id)) return true;
    return hotspot_leave_unsized_stub(id);
  }
  switch (hotspot_kind_of_stub(unwinder->walk, blob)) {
    case HOTSPOT_ADAPTER: return hotspot_leave_adapter(id);
    case HOTSPOT_JUMP:
      return UNSPOOL_X86
                 ? hotspot_set_caller(layout, at, hotspot_word(id, sp), sp + 8, fp)
                 : hotspot_set_caller(layout, at, hotspot_register(unwinder, ARM64_LR), sp, fp);
    default: return hotspot_leave_unsized_stub(id);
  }
}

END_SHARED
// NOLINTEND
