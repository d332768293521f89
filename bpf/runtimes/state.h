// The part of a slot that the runtimes' walkers work in.
#pragma once

#include "abi.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

enum { X86_DX = 1, X86_R13 = 13, X86_R14 = 14, X86_R15 = 15 };

enum { OBJECT_SIZE = 256, RUNTIME_CURSOR_WORDS = 26 };

struct runtime_walk {
  struct runtime runtime;  // The one whose hook is being called.
  u64 key_seed;            // Differs between processes, and between generations of one.
  u64 slot_id;             // In the kernel, the slot that holds this walk.
  u64 thread_pointer;
  u64 stack_pointer;  // Where the innermost native frame starts.
  u64 is_handed_off;  // The native walk stopped short.
  u64 native_frames;  // How many native frames have been stepped over.
  u64 lasting_rule;   // A rule that the unwind hook has passed to keep_rule(), or zero.
  u64 steps;          // How often the runtime's next_frame hook has been called.
  u64 outcome;        // What that hook last returned.
  u64 list_start;     // The index in `frames` of the first frame that the runtime has listed.
  u64 frame_count;    // How many entries `frames` has.
  u64 hash;           // A hash of those entries.
  u64 cursor[RUNTIME_CURSOR_WORDS];           // The runtime's own state between two calls.
  u64 object[OBJECT_SIZE / sizeof(u64) + 1];  // What read_object() last read.

  u64 task;          // The id of the task that the thread is running, such as a goroutine; or zero.
  u32 context_size;  // How many bytes of `pieces` are in use.
  u32 has_absent_piece;
  struct context_record context;  // It is sent along with `pieces`.
  u64 pieces[MAX_CONTEXT_WORDS];

  // The function being described is text.function, unless that is zero.
  u64 detail;  // It is sent with TEXT_END.
  u64 unsent_address, unsent_size;
  struct text_record text;  // Its width is zero until the runtime has begun on the first part.
  u8 piece[TEXT_PIECE_SIZE];

  struct runtime runtimes[MAX_RUNTIMES_IN_PROCESS];
  // Each of these records is sent along with the array that follows it.
  struct runtime_record record;
  struct runtime_frame frames[MAX_RUNTIME_FRAMES];
  struct frame_ends_record ends_record;
  u32 ends[MAX_USER_FRAMES];
};

END_SHARED
// NOLINTEND
