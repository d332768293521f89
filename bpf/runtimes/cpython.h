// Lists the current thread's Python frames, which CPython keeps in a chain off the machine's stack.
#pragma once

#include "walker.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// How to tell which Python frames one call of the interpreter's loop is running.
enum cpython_entry {
  CPYTHON_EVERY_FRAME,  // Up to 3.10: each frame has a call of the loop to itself.
  CPYTHON_ENTRY_FLAG,   // 3.11: the outermost frame is flagged, and each call has a _PyCFrame.
  CPYTHON_ENTRY_FRAME,  // From 3.12: each call first pushes a dummy frame, on the C stack.
};

// Where the runtime keeps things. Each field is an offset in bytes, unless its comment says not.
RUNTIME_DATA cpython_layout {
  u64 runtime;    // The address of _PyRuntime in its file.
  u64 code_type;  // The address of PyCode_Type in its file.
  u8 entry;       // A cpython_entry.
  u16 runtime_interpreters;
  u16 interpreter_next, interpreter_threads;
  u8 thread_next, thread_id, thread_frame;
  u8 cframe_frame, cframe_previous;  // Both zero if thread_frame leads straight to a frame.
  u8 frame_size, frame_previous, frame_code, frame_position, frame_entry;
  u8 frame_copy;  // Zero unless threads have copies of the bytecode, as free-threaded 3.14 has.
  u8 least_entry_value;  // A frame is an entry if its byte at frame_entry is at least this.
  u8 object_type;
  u8 code_size, code_name, code_file, code_lines, code_first_line;
  u8 code_version;       // Zero if there is none.
  u8 code_instructions;  // Zero if frame_position holds an index rather than a pointer.
  u8 code_copies;
  u8 string_length, string_hash, string_state, ascii_data, unicode_data;
  u8 string_kind_shift;  // The bits in a string's state before those that say what kind it is.
  u8 bytes_length, bytes_data;
};
DEFINE_LAYOUT(cpython)

RUNTIME_DATA cpython_cursor {
  u64 interpreter, thread;  // The next ones to look at in the search for this thread's state.
  u64 has_subinterpreters;
  u64 frame, cframe;
  u64 name, file, lines;  // The objects that describe the function last added.
};
DEFINE_CURSOR(cpython)

// `thread` is a PyThreadState. If it is this thread's and has frames, the walk starts from it.
// Returns the next PyThreadState of the same interpreter.
INLINE u64 try_python_thread(struct runtime_walk* walk, u64 thread) {
  const struct cpython_layout* layout = cpython_layout_of(walk);
  struct cpython_cursor* cursor = cpython_cursor_of(walk);
  if (!read_object(walk, thread, layout->thread_id + 8U)) return 0;
  const u64 frame = field(walk, layout->thread_frame);
  const bool has_cframes = layout->cframe_previous != 0;
  // Up to 3.12, any thread that enters a subinterpreter borrows the state of the thread that made
  // it.
  const bool is_ours = has_cframes && cursor->has_subinterpreters
                           ? is_on_this_stack(walk, frame)
                           : is_this_thread(walk, field(walk, layout->thread_id));
  if (is_ours) {
    cursor->cframe = frame;
    cursor->frame = has_cframes ? read_word(walk, frame + layout->cframe_frame) : frame;
  }
  return field(walk, layout->thread_next);
}

// Without subinterpreters a thread has only one state, so the state of its last walk is tried
// first.
INLINE void start_python_search(struct runtime_walk* walk) {
  const struct cpython_layout* layout = cpython_layout_of(walk);
  struct cpython_cursor* cursor = cpython_cursor_of(walk);
  cursor->frame = 0;
  cursor->thread = 0;
  cursor->interpreter =
      read_word(walk, walk->runtime.bias + layout->runtime + layout->runtime_interpreters);
  cursor->has_subinterpreters =
      cursor->interpreter != 0 &&
      read_word(walk, cursor->interpreter + layout->interpreter_next) != 0;
  const u64* memo = thread_memo(walk);
  if (memo && *memo != 0 && !cursor->has_subinterpreters) try_python_thread(walk, *memo);
}

// Looks at the next state, of this interpreter or of the next.
INLINE enum runtime_outcome find_python_thread(struct runtime_walk* walk) {
  const struct cpython_layout* layout = cpython_layout_of(walk);
  struct cpython_cursor* cursor = cpython_cursor_of(walk);
  if (cursor->thread == 0) {
    if (cursor->interpreter == 0) return RUNTIME_COMPLETE;
    cursor->thread = read_word(walk, cursor->interpreter + layout->interpreter_threads);
    cursor->interpreter = read_word(walk, cursor->interpreter + layout->interpreter_next);
  }
  const u64 thread = cursor->thread;
  if (thread != 0) cursor->thread = try_python_thread(walk, thread);
  u64* memo = cursor->frame != 0 ? thread_memo(walk) : 0;
  if (memo) *memo = thread;
  return RUNTIME_GOES_ON;
}

// Returns where a string's characters are, or zero if it is not compact.
INLINE u64 python_characters_by_state(const struct cpython_layout* layout, u64 string, u32 state,
                                      u16* width) {
  enum { WIDTH = 7, COMPACT = 1 << 3, ASCII = 1 << 4 };
  const u32 kind = state >> (layout->string_kind_shift % 32);
  *width = kind & WIDTH;
  if (!(kind & COMPACT)) return 0;
  return string + (kind & ASCII ? layout->ascii_data : layout->unicode_data);
}

// Does the same for the string that read_object() last read.
INLINE u64 python_characters(const struct runtime_walk* walk, u64 string, u16* width) {
  const struct cpython_layout* layout = cpython_layout_of(walk);
  return python_characters_by_state(layout, string, field(walk, layout->string_state), width);
}

// Returns a number that stands for a string's content. That is CPython's hash of the string if it
// has been worked out yet, or else a hash of its last bytes.
INLINE u64 python_string_identity(struct runtime_walk* walk, u64 string) {
  enum { TAIL_WORDS = 8 };
  const struct cpython_layout* layout = cpython_layout_of(walk);
  if (!read_object(walk, string, layout->string_state + 4U)) return 0;
  u64 hash = field(walk, layout->string_hash);
  if (hash != (u64)-1) return hash;
  u16 width;
  const u64 characters = python_characters(walk, string, &width);
  const u64 size = field(walk, layout->string_length) * width;
  const u64 tail = size < TAIL_WORDS * 8 ? size : TAIL_WORDS * 8;
  __builtin_memset(walk->object, 0, TAIL_WORDS * 8);
  read_object(walk, characters + size - tail, tail);
  for (int i = 0; i < TAIL_WORDS; i++) hash = mix(hash, walk->object[i]);
  return hash ^ size;
}

// Returns where the pointer to one copy of some bytecode is. `copies` starts with their count.
INLINE u64 python_copy_entry(u64 copies, u32 copy) { return copies + 8 + 8 * (u64)copy; }

// Adds the frame that read_object() last read.
INLINE enum runtime_outcome add_python_frame(struct runtime_walk* walk) {
  enum { REFERENCE_TAG = 3 };
  const struct cpython_layout* layout = cpython_layout_of(walk);
  struct cpython_cursor* cursor = cpython_cursor_of(walk);
  const u64 code = field(walk, layout->frame_code) & ~(u64)REFERENCE_TAG;
  u64 position = field(walk, layout->frame_position);
  const u32 copy = layout->frame_copy ? field(walk, layout->frame_copy) : 0;
  if (copy != 0) {
    position -=
        read_word(walk, python_copy_entry(read_word(walk, code + layout->code_copies), copy));
  } else if (layout->code_instructions != 0) {
    position -= code + layout->code_instructions;
  }
  if (!read_object(walk, code, layout->code_size) ||
      field(walk, layout->object_type) != layout->code_type + walk->runtime.bias) {
    return RUNTIME_TORN;
  }
  cursor->name = field(walk, layout->code_name);
  cursor->file = field(walk, layout->code_file);
  cursor->lines = field(walk, layout->code_lines);
  walk->detail = (u32)field(walk, layout->code_first_line);
  const u32 version = layout->code_version ? field(walk, layout->code_version) : 0;
  u64 identity = mix(mix(code << 16, cursor->lines), walk->detail << 32 | version);
  // The allocator readily gives a new function all the addresses of one that has been freed.
  if (version == 0) {
    identity = mix(identity, python_string_identity(walk, cursor->name));
    identity = mix(identity, python_string_identity(walk, cursor->file));
  }
  return add_frame(walk, identity, (s32)position);
}

INLINE enum runtime_outcome next_python_frame(struct runtime_walk* walk) {
  const struct cpython_layout* layout = cpython_layout_of(walk);
  struct cpython_cursor* cursor = cpython_cursor_of(walk);
  const u64 frame = cursor->frame;
  if (!read_object(walk, frame, layout->frame_size)) return RUNTIME_TORN;
  cursor->frame = field(walk, layout->frame_previous);
  const bool is_entry = (u8)field(walk, layout->frame_entry) >= layout->least_entry_value;

  u32 anchor = (u32)frame | ANCHOR_ADDRESS;
  if (!is_entry || layout->entry != CPYTHON_ENTRY_FRAME) {
    const int outcome = add_python_frame(walk);
    if (outcome != RUNTIME_GOES_ON) return (enum runtime_outcome)outcome;
    anchor = ANCHOR_NEXT_LOOP;
  }
  if (layout->entry == CPYTHON_ENTRY_FLAG) anchor = (u32)cursor->cframe | ANCHOR_ADDRESS;
  if (is_entry && layout->cframe_previous != 0) {
    cursor->cframe = read_word(walk, cursor->cframe + layout->cframe_previous);
    // The chains of frames and of _PyCFrames disagree for a few instructions as the loop is
    // entered.
    if (read_word(walk, cursor->cframe + layout->cframe_frame) != cursor->frame)
      return RUNTIME_TORN;
  }
  if (is_entry) anchor_frames(walk, anchor);
  return cursor->frame != 0 ? RUNTIME_GOES_ON : RUNTIME_COMPLETE;
}

INLINE enum runtime_outcome cpython_next_frame(struct runtime_walk* walk) {
  if (walk->steps == 0) {
    start_python_search(walk);
    return RUNTIME_GOES_ON;
  }
  if (cpython_cursor_of(walk)->frame == 0) return find_python_thread(walk);
  const enum runtime_outcome outcome = next_python_frame(walk);
  u64* memo = outcome == RUNTIME_TORN ? thread_memo(walk) : 0;
  if (memo) *memo = 0;
  if (outcome == RUNTIME_GOES_ON || outcome == RUNTIME_TOO_DEEP) return outcome;
  if (!cpython_cursor_of(walk)->has_subinterpreters) return outcome;
  // Up to 3.10 frames are matched to calls of the loop by counting, so none may be missing.
  if (outcome == RUNTIME_TORN && cpython_layout_of(walk)->entry == CPYTHON_EVERY_FRAME) {
    return outcome;
  }
  // The thread may have a chain in each of the other interpreters too.
  cpython_cursor_of(walk)->frame = 0;
  return end_chain(walk);
}

INLINE void cpython_next_text(struct runtime_walk* walk) {
  const struct cpython_layout* layout = cpython_layout_of(walk);
  const struct cpython_cursor* cursor = cpython_cursor_of(walk);
  if (walk->text.width != 0) walk->text.part++;
  if (walk->text.part == TEXT_END) return;

  const bool is_bytes = walk->text.part == TEXT_LINES;
  u64 object = walk->text.part == TEXT_NAME ? cursor->name : cursor->file;
  if (is_bytes) object = cursor->lines;
  if (!read_object(walk, object, is_bytes ? layout->bytes_data : layout->ascii_data)) {
    fail_description(walk, object);
  } else if (is_bytes) {
    add_text(walk, object + layout->bytes_data, field(walk, layout->bytes_length),
             MAX_LINE_TABLE_SIZE, 1);
  } else {
    u16 width;
    const u64 characters = python_characters(walk, object, &width);
    const u64 length = characters != 0 ? field(walk, layout->string_length) : 0;
    add_text(walk, characters, length, MAX_NAME_LENGTH, width ? width : 1);
  }
}

END_SHARED
// NOLINTEND
