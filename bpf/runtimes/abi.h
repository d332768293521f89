// What the kernel and user space both lay out for interpreted frames. Compiled as BPF C and as C++.
#pragma once

#include "../abi.h"

#ifdef __cplusplus
namespace unspool::abi {
#endif

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.

// ---- Where a runtime keeps things. Each field is an offset in bytes, unless it says not. ----

// How to tell which Python frames one call of the interpreter's loop is running.
enum cpython_entry {
  CPYTHON_EVERY_FRAME,  // To 3.10: each has a call to itself.
  CPYTHON_ENTRY_FLAG,   // 3.11: the outermost is flagged, and each call has a _PyCFrame.
  CPYTHON_ENTRY_FRAME,  // From 3.12: each call first pushes a dummy frame, on the C stack.
};

struct cpython_layout {
  u64 runtime;    // The address of _PyRuntime in its file.
  u64 code_type;  // The address of PyCode_Type in its file.
  u8 entry;       // A cpython_entry.
  u16 runtime_interpreters;
  u16 interpreter_next, interpreter_threads;
  u8 thread_next, thread_id, thread_frame;
  u8 cframe_frame, cframe_previous;  // Both zero if thread_frame leads straight to a frame.
  u8 frame_size, frame_previous, frame_code, frame_position, frame_entry;
  u8 least_entry_value;  // Of the byte at frame_entry.
  u8 object_type;
  u8 code_size, code_name, code_file, code_lines, code_first_line;
  u8 code_version;       // Zero if there is none.
  u8 code_instructions;  // Zero if frame_position holds an index rather than a pointer.
  u8 string_length, string_hash, string_state, ascii_data, unicode_data;
  u8 bytes_length, bytes_data;
};

struct v8_layout {
  s8 frame_context, frame_function;  // From the frame pointer.
  u8 map_type;
  u8 function_shared;
  u8 shared_name, shared_script, shared_literal_id;
  u8 script_name, script_id;
  u8 scope_local_count, scope_locals;
  u8 string_length, string_data, external_data;
  u8 cons_first, cons_second, sliced_parent, sliced_offset, thin_actual;
  u16 shared_type, scope_type, script_type;  // Instance types.
};

enum runtime_kind { RUNTIME_NONE, RUNTIME_CPYTHON, RUNTIME_V8 };

// The runtime in one process.
struct runtime {
  u64 generation;  // Function keys depend on it, so a new one has each function described again.
  u64 bias;        // How far the process has moved the addresses of the runtime's file.
  u32 build;       // User space's fingerprint of that file.
  u32 kind;
  union {
    struct cpython_layout cpython;
    struct v8_layout v8;
  } layout;
};

// Records carry this, so that user space can tell whether a walk went by the right layout. V8's
// holds no address, and V8 maps part of its file a second time, so it has no one bias.
#define RUNTIME_IDENTITY(runtime) \
  (((runtime).build * (1ULL << 40)) ^ ((runtime).kind == RUNTIME_V8 ? 0 : (runtime).bias))

// Tells executables apart by what the kernel keeps of one, and is the same for any copy of it.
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
  u64 debug_slot;               // The value of the executable's DT_DEBUG entry.
  u64 library_dynamic_section;  // Of the library that holds the runtime.
};

// ---- Records in the rings ----

enum { MAX_RUNTIME_FRAMES = 1024, TEXT_PIECE_SIZE = 1024, DESCRIBED_FUNCTION_BITS = 14 };
enum { REMEMBERED_THREAD_BITS = 12 };

// A frame's anchor says which native frame is running it: one of these, or else the low half of an
// address in that frame, with ANCHOR_ADDRESS set.
enum {
  ANCHOR_AS_CALLER = 0,  // The same one as its caller.
  ANCHOR_NEXT_LOOP = 1,  // The next call of the interpreter's loop.
  ANCHOR_ADDRESS = 2,
  ANCHOR_FRAME_POINTER = 4,  // As well: the address must be that frame's frame pointer.
  // No frame, but the end of one chain of them. A thread has a chain for each of CPython's
  // subinterpreters that it has entered, and they may come in any order.
  ANCHOR_END_OF_CHAIN = 8,
};

struct runtime_frame {
  u64 function;  // A key, which text_records explain.
  s32 position;  // In its bytecode.
  u32 anchor;
};
ABI_SIZE(runtime_frame, 16);

enum runtime_outcome { RUNTIME_GOES_ON, RUNTIME_COMPLETE, RUNTIME_TORN, RUNTIME_TOO_DEEP };

// Belongs to the RECORD_STACK with the same time and slot, and precedes it. Followed by the low
// half of the address where each native frame ends, padded to 8 bytes, and then the runtime_frames.
// Both are innermost first.
struct runtime_record {
  struct record_header header;
  u64 runtime;        // Its RUNTIME_IDENTITY.
  u32 stack_pointer;  // Its low half: where the innermost native frame starts.
  u16 native_frames;
  u16 frames;
  u64 outcome;
};
ABI_SIZE(runtime_record, 48);

// A function is described while it is on the stack, and so certainly alive: its parts in this
// order, each in any number of pieces, and then one of the last two.
enum text_part {
  TEXT_NAME,
  TEXT_FILE,
  TEXT_LINES,
  TEXT_END,         // `detail` is the function's first line.
  TEXT_UNREADABLE,  // `detail` is an address that was not in memory.
};

// Followed by the piece.
struct text_record {
  struct record_header header;
  u64 runtime;  // Its RUNTIME_IDENTITY.
  u64 function;
  u64 detail;
  u16 index;  // Counts the records of one description.
  u16 size;
  u16 part;
  u16 width;  // Of a character: Latin-1, UTF-16 or UTF-32.
};
ABI_SIZE(text_record, 56);

// NOLINTEND

#ifdef __cplusplus
}  // namespace unspool::abi
#endif
