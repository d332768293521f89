// Walks the frames of a virtual thread that are not on its carrier's stack. When a virtual thread
// waits, the JVM freezes its frames into chunks, which are objects in the Java heap. It thaws only
// a few when the thread goes on, and makes the outermost of those return to a barrier that thaws
// more. Above them on the stack is the entry, a record that leads to the chunks.
#pragma once

#include "interpreter.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// The fields of HotSpot's ContinuationEntry, which its tables don't describe.
enum {
  HOTSPOT_ENTRY_PARENT = 8,
  HOTSPOT_ENTRY_CONTINUATION = 16,
  HOTSPOT_ENTRY_FLAGS = 32,  // The word's high half has the size of the arguments below the entry.
  HOTSPOT_ENTRY_FRAME_SIZE = 80,
};

INLINE bool hotspot_is_thaw_stub(const struct hotspot_layout* layout, u64 pc) {
  return pc - layout->code_start - layout->thaw_stubs < layout->thaw_size;
}

// Chunks are read as the stack is, because like it they change as soon as the thread runs on.
INLINE u64 hotspot_object_field(walk_id id, u64 address) {
  return hotspot_word(id, address & -(u64)8) >> 8 * (address % 8);
}

// Returns the first of a few places from `start` that holds an entry, or zero.
VERIFIED_ONCE u64 hotspot_find_entry_near(walk_id id, u64 start) {
  HOTSPOT_STEP(id);
  for (u64 index = 0; index < 16; index++) {
    const u64 entry = start + 16 * index;
    const u64 parent = hotspot_word(id, entry + HOTSPOT_ENTRY_PARENT);
    if (parent != 0 && parent - entry > HOTSPOT_NEAR) continue;
    // The only flag says that the continuation is a virtual thread's.
    const u64 flags = hotspot_word(id, entry + HOTSPOT_ENTRY_FLAGS);
    if ((u32)flags != 1 || flags >> 32 > 256) continue;
    const u64 continuation = hotspot_word(id, entry + HOTSPOT_ENTRY_CONTINUATION);
    const u64 pc = without_signature(hotspot_word(id, entry + HOTSPOT_ENTRY_FRAME_SIZE - 8));
    if (!hotspot_is_code(layout, pc) || continuation % 8 != 0 ||
        hotspot_is_near(at, continuation)) {
      continue;
    }
    // Old frames on the stack may look like all that, but they don't lead to a chunk.
    enum { LARGEST_CHUNK = 1 << 20 };
    const u64 chunk = hotspot_decode_reference(
        layout, hotspot_object_field(id, continuation + layout->continuation_tail));
    const u32 bottom = hotspot_object_field(id, chunk + layout->chunk_bottom);
    const u32 top = hotspot_object_field(id, chunk + layout->chunk_sp);
    if (top != 0 && top <= bottom && bottom - 1 < LARGEST_CHUNK) return entry;
  }
  return 0;
}

// Between `sp` and the entry are the outermost frame's arguments, or room for frames being thawed.
INLINE u64 hotspot_find_entry(walk_id id, u64 sp) {
  for (u64 round = 0; round < 32; round++) {
    const u64 entry = hotspot_find_entry_near(id, (sp & -(u64)16) + 256 * round);
    if (entry != 0) return entry;
  }
  return 0;
}

// While frames are being added to a chunk, its innermost one may still have the return address and
// the frame pointer that were on the stack.
INLINE bool hotspot_is_frozen_caller(const struct hotspot_layout* layout,
                                     const struct hotspot_cursor* at) {
  const struct hotspot_frame* caller = &at->caller;
  if (hotspot_is_interpreter(layout, caller->pc)) {
    return caller->fp - at->chunk < at->chunk_end - at->chunk;
  }
  return hotspot_is_code(layout, caller->pc) && !hotspot_is_thaw_stub(layout, caller->pc);
}

// Makes the caller the innermost frame in the chunk that the field at `link` refers to, or in the
// first of its parents that has any. If there is none, the caller is the entry.
VERIFIED_ONCE int hotspot_enter_chunk(walk_id id, u64 link) {
  HOTSPOT_STEP(id);
  enum { MOST_EMPTY_CHUNKS = 4 };
  for (int tries = 0; tries < MOST_EMPTY_CHUNKS; tries++) {
    u64 word = 0;
    if (!read_stack(unwinder.reader, link & -(u64)8, &word)) return false;
    const u64 chunk = at->chunk = hotspot_decode_reference(layout, word >> 8 * (link % 8));
    if (chunk == 0) {
      const u64 pc = layout->code_start + layout->thaw_stubs + layout->thaw_size - 1;
      return hotspot_set_caller(layout, at, pc, at->entry, 0);
    }
    u32 bottom = hotspot_object_field(id, chunk + layout->chunk_bottom);
    if (bottom == 0) return false;
    if (layout->chunk_arguments != 0) {
      bottom -= hotspot_object_field(id, chunk + layout->chunk_arguments);
    }
    const u64 top = (u32)hotspot_object_field(id, chunk + layout->chunk_sp);
    at->chunk_end = chunk + layout->chunk_stack + 8 * (u64)bottom;
    if (top < bottom) {
      hotspot_leave_frame(id, chunk + layout->chunk_stack + 8 * top);
      at->caller.fp = hotspot_address_in_frame(at->caller.sp - 16, at->caller.fp);
      return hotspot_is_frozen_caller(layout, at);
    }
    link = chunk + layout->chunk_parent;
  }
  return false;
}

// Corrects the caller of a frame that was in a chunk, or that returns to the barrier. Returns
// false if the caller can't be found.
INLINE bool hotspot_follow_continuation(walk_id id, const struct hotspot_layout* layout,
                                        struct hotspot_cursor* at, bool was_interpreted) {
  u64 link;
  if (at->chunk != 0) {
    const u64 fp = at->own.fp;
    const u64 end = was_interpreted ? fp + 16 : at->caller.sp;
    // An interpreted frame's locals lie above its return address.
    const u64 extent = was_interpreted
                           ? fp + 8 * hotspot_word(id, fp + 8 * (layout->bytecode_slot + 1)) + 8
                           : end + 16;
    if (extent < at->chunk_end) {
      at->caller.fp = hotspot_address_in_frame(end - 16, at->caller.fp);
      return hotspot_is_frozen_caller(layout, at);
    }
    link = at->chunk + layout->chunk_parent;
  } else {
    if (!hotspot_is_thaw_stub(layout, at->caller.pc)) return true;
    at->entry = hotspot_find_entry(id, at->caller.sp);
    if (at->entry == 0) return false;
    link = hotspot_word(id, at->entry + HOTSPOT_ENTRY_CONTINUATION) + layout->continuation_tail;
  }
  const bool is_at_barrier = at->chunk == 0;
  if (!hotspot_enter_chunk(id, link)) return false;
  // A thread that is yielding may have frozen the frames that we have just walked.
  return !is_at_barrier || (at->chunk != 0 && at->caller.pc != at->yielded_at);
}

// Steps from the stubs that thaw frames, or from the last chunk, to the frames of the carrier.
INLINE bool hotspot_leave_entry(walk_id id, struct hotspot_cursor* at) {
  const u64 entry = at->entry != 0 ? at->entry : hotspot_find_entry(id, at->own.sp);
  at->function = HOTSPOT_CONTINUATION;
  at->entry = 0;
  return entry != 0 && hotspot_leave_frame(id, entry + HOTSPOT_ENTRY_FRAME_SIZE);
}

END_SHARED
// NOLINTEND
