// What the walker of HotSpot's frames is told of a JVM, and what it tells user space of each frame.
#pragma once

#include "../abi.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

enum { HOTSPOT_CODE_HEAPS = 3 };

// How an object's field refers to another object.
enum hotspot_reference {
  HOTSPOT_POINTER,
  HOTSPOT_COMPRESSED,  // 32 bits, which are shifted and added to the heap's base.
  HOTSPOT_COLOURED,    // Generational ZGC keeps its own state below the address.
};

// Addresses in the code cache that are 32 bits wide count from `code_start`.
struct __attribute__((may_alias)) hotspot_layout {
  // The code cache holds all generated code, in up to three heaps. A heap is cut into segments, and
  // has a map with a byte for each that says how far back to look for the start of its blob.
  u64 code_start;
  u64 segment_maps[HOTSPOT_CODE_HEAPS];
  u64 heap_base;                       // Of compressed references.
  u32 code_heaps[HOTSPOT_CODE_HEAPS];  // In order. One that does not exist starts at `code_size`.
  u32 code_size;
  u32 interpreter, interpreter_size;
  u32 call_stub_return;         // Where Java code returns to if native code called it.
  u32 thaw_stubs, thaw_size;    // The size is zero if the JVM has no virtual threads.
  u16 nmethod_size;             // The header of a compiled method's blob has this size.
  u16 compile_id, original_pc;  // From here on, most are offsets of fields.
  u8 segment_bits;
  u8 block_header;  // The bytes between the start of a segment and that of its blob.
  u8 blob_fields;   // The bytes of a blob that hold all the fields below.
  u8 blob_name, blob_size, header_size, frame_size, frame_complete;
  u8 code_begin, deopt_handler, handle_deopt_handler;
  u8 has_code_pointers;  // Those three fields hold addresses, rather than offsets in the blob.

  s8 bytecode_slot;    // In words from an interpreted frame's frame pointer.
  u8 sender_register;  // A call into the interpreter passes the caller's stack pointer in this.

  u8 reference, reference_shift;
  u8 continuation_tail, chunk_parent, chunk_sp, chunk_stack;
  // A chunk's frames end at the word `chunk_bottom`, less `chunk_arguments` if there is that field.
  u8 chunk_bottom, chunk_arguments;
};

// The low bits of a note's function say what kind of frame it is about.
enum hotspot_note {
  // The function is a Method, and the position is the low half of a pointer to its bytecode.
  HOTSPOT_INTERPRETED,
  // The function has the blob's place in the code cache in its low half, and the compilation's
  // number in its high half. The position is an offset in the blob, or zero if the method's frame
  // is not there yet, or any more.
  HOTSPOT_COMPILED,
  HOTSPOT_STUB,          // The function is the blob.
  HOTSPOT_CALL_STUB,     // Native code has called Java.
  HOTSPOT_CALLING,       // The interpreter is entering or leaving a method.
  HOTSPOT_CONTINUATION,  // This is the frame in which a carrier entered a virtual thread.
  HOTSPOT_NOTE_MASK = 7,
};

INLINE u64 hotspot_decode_reference(const struct hotspot_layout* layout, u64 bits) {
  if (layout->reference == HOTSPOT_POINTER) return bits;
  if (layout->reference == HOTSPOT_COMPRESSED) {
    const u64 index = (u32)bits;
    return index == 0 ? 0 : layout->heap_base + (index << (layout->reference_shift & 63));
  }
  // On x86-64 one of bits 12 to 15 is set, and the address starts just above it.
  if (!UNSPOOL_X86 || bits >> 15 & 1) return bits >> 16;
  return bits >> (bits >> 14 & 1 ? 15 : bits >> 13 & 1 ? 14 : 13);
}

END_SHARED
// NOLINTEND
