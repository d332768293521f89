// What the kernel and user space both lay out for every runtime.
#pragma once

#include "../portable.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// ---- What the kernel knows of a process's runtimes ----

enum { MAX_RUNTIMES_IN_PROCESS = 4, RUNTIME_LAYOUT_WORDS = 13 };

// One runtime in one process.
struct runtime {
  u64 generation;  // Function keys depend on it, so a new one has each function described again.
  u64 bias;        // How far the process has moved the addresses of the runtime's file.
  u32 build;       // User space's fingerprint of that file.
  u8 kind;         // A runtime_kind: see list.h.
  u8 uses_bias;    // If not, `bias` is zero.
  u16 count;       // How many runtimes the process has.
  u64 layout[RUNTIME_LAYOUT_WORDS];  // Where it keeps things, as its own header lays that out.
};
ABI_SIZE(runtime, 128);

struct runtime_key {
  u32 pid;
  u32 index;  // Counts the process's runtimes.
};

// Records carry this, so that user space can tell whether a walk went by the right layout.
INLINE u64 runtime_identity(const struct runtime* runtime) {
  return ((u64)runtime->build << 40) ^ runtime->bias;
}

// Identifies an executable by two sizes that the kernel keeps, so any copy of it has the same key.
struct program_key {
  u64 file_size;
  u64 code_size;  // From the start of the first executable segment to the end of the last.
};

enum { MAX_INTERPRETER_PROGRAMS = 1024 };

// How to find the runtime in any process of one executable. Addresses are as files have them.
struct interpreter_program {
  struct runtime runtime;  // With no bias.
  u64 code_start;
  // Both are zero if the runtime is in the executable itself.
  u64 debug_entry;              // Where the executable's DT_DEBUG entry has its value.
  u64 library_dynamic_section;  // The dynamic section of the library that holds the runtime.
};

// ---- Records in the rings ----

enum { MAX_RUNTIME_FRAMES = 1024, TEXT_PIECE_SIZE = 1024, DESCRIBED_FUNCTION_BITS = 14 };
enum { REMEMBERED_THREAD_BITS = 12 };

// A frame's anchor says which native frame is running it: one of these, or else the low half of an
// address in that frame, with ANCHOR_ADDRESS set.
enum {
  ANCHOR_AS_CALLER = 0,  // The native frame that runs its caller.
  ANCHOR_NEXT_LOOP = 1,  // The next call of the interpreter's loop.
  ANCHOR_ADDRESS = 2,
  ANCHOR_FRAME_POINTER = 4,  // A flag: the address must be that frame's frame pointer.
  // This entry is not a frame, but marks the end of a chain of frames. A thread has a chain for
  // each of CPython's subinterpreters that it has entered, and they may come in any order.
  ANCHOR_END_OF_CHAIN = 8,
  ANCHOR_HINT = 16,  // This entry is not a frame either: see add_hint().
};

struct runtime_frame {
  u64 function;  // A key, which text_records explain.
  s32 position;  // In the function's bytecode.
  u32 anchor;
};
ABI_SIZE(runtime_frame, 16);

enum runtime_outcome { RUNTIME_GOES_ON, RUNTIME_COMPLETE, RUNTIME_TORN, RUNTIME_TOO_DEEP };

// Says where on the stack each native frame ends, which is what anchors are compared with. The
// record is followed by the low half of each such address, innermost first.
struct frame_ends_record {
  struct record_header header;
  u32 stack_pointer;  // Its low half: where the innermost native frame starts.
  u32 count;
};
ABI_SIZE(frame_ends_record, 32);

// The frames that one runtime listed after the native walk.
struct frame_list {
  u64 runtime;  // Its runtime_identity.
  u32 frames;
  u32 outcome;
};

// The record is followed by runtime_frames: first the notes, and then the frames of each list.
struct runtime_record {
  struct record_header header;
  // A note is what a runtime read from a native frame while stepping over it. Its `anchor` is the
  // index of that frame, and its other fields mean whatever the runtime likes.
  u32 notes;
  u32 list_count;
  struct frame_list lists[MAX_RUNTIMES_IN_PROCESS];
};
ABI_SIZE(runtime_record, 96);

// A function is described while it is on the stack, and so is certainly alive. Its parts are sent
// in any number of pieces each, and TEXT_END or TEXT_UNREADABLE ends them.
enum text_part {
  TEXT_OWNER,  // Its class or package.
  TEXT_NAME,
  TEXT_FILE,
  TEXT_LINES,
  TEXT_END,         // `detail` is a number of the runtime's choosing, such as the first line.
  TEXT_UNREADABLE,  // `detail` is an address that was not in memory.
};

enum { TEXT_AS_BYTES = 0x101 };  // A width, for text that is most likely UTF-8.

// One piece of a function's description. The record is followed by the bytes of the piece.
struct text_record {
  struct record_header header;
  u64 runtime;  // Its runtime_identity.
  u64 function;
  u64 detail;
  u16 index;  // Counts the records of one description.
  u16 size;
  u16 part;
  u16 width;  // The bytes in a character: 1 for Latin-1, 2 for UTF-16 and 4 for UTF-32.
};
ABI_SIZE(text_record, 56);

END_SHARED
// NOLINTEND
