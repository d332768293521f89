// Finds the blob that holds an address of HotSpot's code cache.
#pragma once

#include "frame.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

enum { HOTSPOT_FREE_SEGMENT = 0xff, HOTSPOT_MOST_HOPS = 64 };

// Reads code for field(), as far as there is any. The newest blob may end just before a page that
// nothing has touched yet, which fails the whole read and leaves zeros.
INLINE void hotspot_read_code(struct runtime_walk* walk, u64 address, u8 size) {
  enum { SMALLEST_PAGE = 4096 };
  if (read_object(walk, address, size)) return;
  u64 in_page = SMALLEST_PAGE - address % SMALLEST_PAGE;
  OPAQUE(in_page);
  if (in_page < size) read_target(walk, walk->object, in_page, address);
}

// Returns where the blob starts, or zero. One hop is the rule; a blob has more if it is large, or
// has taken the place of several others.
VERIFIED_ONCE u64 hotspot_blob_start(walk_id id, u64 address) {
  HOTSPOT_STEP(id);
  const u32 offset = address - layout->code_start;
  u64 heap = (offset >= layout->code_heaps[1]) + (offset >= layout->code_heaps[2]);
  OPAQUE(heap);
  if (heap >= HOTSPOT_CODE_HEAPS) return 0;
  const u64 map = layout->segment_maps[heap];
  const u64 heap_start = layout->code_start + layout->code_heaps[heap];
  const u64 bits = layout->segment_bits & 63;
  u64 segment = (address - heap_start) >> bits;
  for (int hops = 0; hops < HOTSPOT_MOST_HOPS; hops++) {
    u8 back;
    if (!read_target(unwinder.walk, &back, 1, map + segment) || back == HOTSPOT_FREE_SEGMENT) break;
    if (back == 0) return heap_start + (segment << bits) + layout->block_header;
    segment -= back;
  }
  return 0;
}

// Fills in at->blob for the current frame. Returns false if its address is in no blob.
VERIFIED_ONCE int hotspot_find_blob(walk_id id) {
  HOTSPOT_STEP(id);
  struct runtime_walk* walk = unwinder.walk;
  struct hotspot_blob* blob = &at->blob;
  const u64 address = at->own.pc - 1 + at->is_interrupted;
  const u64 start = blob->start = hotspot_blob_start(id, address);
  if (start == 0 || !read_object(walk, start, layout->blob_fields)) return false;

  const u32 origin = layout->has_code_pointers ? start : 0;
  const s32 frame_words = field(walk, layout->frame_size);
  blob->size = (u32)field(walk, layout->blob_size);
  blob->name = field(walk, layout->blob_name);
  blob->frame_size = frame_words > 0 ? 8 * (u64)frame_words : 0;
  blob->frame_complete = start + (u32)(field(walk, layout->code_begin) - origin) +
                         (s16)field(walk, layout->frame_complete);
  blob->deopt_handler = start + (u32)(field(walk, layout->deopt_handler) - origin);
  blob->handle_deopt_handler = start + (u32)(field(walk, layout->handle_deopt_handler) - origin);
  blob->is_method = (u16)field(walk, layout->header_size) == layout->nmethod_size;
  return address - start < blob->size;
}

enum hotspot_stub {
  HOTSPOT_ROUTINE,
  HOTSPOT_ADAPTER,  // It moves arguments between the interpreter's places and compiled code's.
  HOTSPOT_JUMP,     // It finds the target of a virtual call, and never touches the stack.
};

#define HOTSPOT_TEXT(a, b, c, d) ((u32)(a) | (u32)(b) << 8 | (u32)(c) << 16 | (u32)(d) << 24)

// Goes by the start of the blob's name, such as "I2C/C2I adapters" or "vtable chunks".
INLINE enum hotspot_stub hotspot_kind_of_stub(struct runtime_walk* walk,
                                              const struct hotspot_blob* blob) {
  const u32 start = read_word(walk, blob->name);
  if (start == HOTSPOT_TEXT('I', '2', 'C', '/') || start == HOTSPOT_TEXT('M', 'e', 't', 'h')) {
    return HOTSPOT_ADAPTER;
  }
  return start == HOTSPOT_TEXT('v', 't', 'a', 'b') || start == HOTSPOT_TEXT('I', 'n', 'l', 'i')
             ? HOTSPOT_JUMP
             : HOTSPOT_ROUTINE;
}

END_SHARED
// NOLINTEND
