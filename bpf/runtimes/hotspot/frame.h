// The state of one step over a frame of HotSpot's, and the reads that all kinds of step share.
#pragma once

#include "../walker.h"
#include "layout.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

DEFINE_LAYOUT(hotspot)

struct hotspot_frame {
  u64 pc, sp, fp;
};

// A blob is one piece of generated code, with its header: a compiled method, or some stubs.
struct hotspot_blob {
  u64 start, size, name;
  u64 frame_size;      // In bytes, with the return address. It is zero if the blob does not say.
  u64 frame_complete;  // The address at which the prologue ends.
  u64 deopt_handler, handle_deopt_handler;
  u64 is_method;
};

RUNTIME_DATA hotspot_cursor {
  struct hotspot_frame own, caller;
  struct hotspot_blob blob;
  u64 function, position;  // The note about the frame.
  u64 is_interrupted;
  // The frame is interrupted, or it called native code or a stub. A frame that called a method is
  // one that the JVM itself can walk, and so has its regular shape.
  u64 may_be_irregular;
  u64 is_partial;  // A compiled method is building its frame, or has removed it.
  // These are set while the walk is among a virtual thread's frames in the heap.
  u64 entry, chunk, chunk_end;
  u64 yielded_at;  // If the thread is yielding, the return address of that call.
};
DEFINE_CURSOR(hotspot)

// Starts a function that takes part in a step: it declares `unwinder`, `layout` and `at`.
#define HOTSPOT_STEP(id)                                                                          \
  struct unwinder unwinder;                                                                       \
  if (!find_unwinder(id, RUNTIME_hotspot, &unwinder)) return 0;                                   \
  __attribute__((unused)) const struct hotspot_layout* layout = hotspot_layout_of(unwinder.walk); \
  __attribute__((unused)) struct hotspot_cursor* at = hotspot_cursor_of(unwinder.walk)

// No frame that the JVM makes is anywhere near this large.
enum { HOTSPOT_NEAR = 64 << 10 };

INLINE bool hotspot_is_code(const struct hotspot_layout* layout, u64 address) {
  return address - layout->code_start < layout->code_size;
}

INLINE bool hotspot_is_interpreter(const struct hotspot_layout* layout, u64 address) {
  return address - layout->code_start - layout->interpreter < layout->interpreter_size;
}

// Whether `address` is on the stack, at or a little above the frame's stack pointer.
INLINE bool hotspot_is_near(const struct hotspot_cursor* at, u64 address) {
  return address - at->own.sp < HOTSPOT_NEAR;
}

// Returns zero if the register's value is not known.
INLINE u64 hotspot_register(const struct unwinder* unwinder, u64 number) {
  const struct registers* registers = &unwinder->frame->registers;
  OPAQUE(number);
  return number < REGISTER_COUNT && registers->known >> number & 1 ? registers->value[number] : 0;
}

// Returns a word of the stack, or zero if it can't be read.
VERIFIED_ONCE u64 hotspot_word(walk_id id, u64 address) {
  HOTSPOT_STEP(id);
  u64 word = 0;
  return read_stack(unwinder.reader, address, &word) ? word : 0;
}

// Returns whether the caller is generated code, as the caller of any Java frame is.
INLINE bool hotspot_set_caller(const struct hotspot_layout* layout, struct hotspot_cursor* at,
                               u64 pc, u64 sp, u64 fp) {
  at->caller.pc = without_signature(pc);
  at->caller.sp = sp;
  at->caller.fp = fp;
  return hotspot_is_code(layout, at->caller.pc);
}

// The same, for a frame that ends at `end` with the saved frame pointer and the return address.
VERIFIED_ONCE int hotspot_leave_frame(walk_id id, u64 end) {
  HOTSPOT_STEP(id);
  u64 fp = 0;
  u64 pc = 0;
  if (read_stack(unwinder.reader, end - 16, &fp)) read_stack(unwinder.reader, end - 8, &pc);
  return hotspot_set_caller(layout, at, pc, end, fp);
}

// Returns the address of the first of `count` words from `start` that points into generated code,
// or zero. Such a word need not be a live return address: frames have holes with old contents.
VERIFIED_ONCE u64 hotspot_find_code_word(walk_id id, u64 start, u64 count) {
  HOTSPOT_STEP(id);
  enum { MOST_WORDS = 32 };
  for (u64 index = 0; index < MOST_WORDS && index < count; index++) {
    u64 word = 0;
    if (!read_stack(unwinder.reader, start + 8 * index, &word)) break;
    if (hotspot_is_code(layout, word)) return start + 8 * index;
  }
  return 0;
}

END_SHARED
// NOLINTEND
