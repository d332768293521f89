// Walks the current thread's CPython frames.
#pragma once

#include "state.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.

enum { MAX_LINE_TABLE_SIZE = 64 << 10, MAX_CONTROL_BLOCK_SIZE = 4096 };

// thread_id is pthread_self(): the thread pointer on x86-64, and a little below it on arm64. Going
// by that needs neither the GIL nor any knowledge of the C library.
INLINE bool is_this_thread(const struct runtime_walk* walk, u64 thread_id) {
  return walk->thread_pointer - thread_id < (UNSPOOL_X86 ? 1 : MAX_CONTROL_BLOCK_SIZE);
}

// The C library puts a thread's control block at the top of its stack, except for the main thread,
// whose stack is above all others.
INLINE bool is_on_this_stack(const struct runtime_walk* walk, u64 address) {
  return address >= walk->stack_pointer &&
         (address < walk->thread_pointer || walk->thread_pointer < walk->stack_pointer);
}

// Starts the walk from this state if it is this thread's and has frames. Returns the next state.
INLINE u64 try_python_thread(struct runtime_walk* walk, u64 thread) {
  const struct cpython_layout* layout = &walk->runtime.layout.cpython;
  struct cpython_cursor* cursor = &walk->cursor.cpython;
  if (!read_object(walk, thread, layout->thread_id + 8U)) return 0;
  const u64 frame = field(walk, layout->thread_frame);
  const bool has_cframes = layout->cframe_previous != 0;
  // Up to 3.12, any thread that enters a subinterpreter borrows the state of the one that made it.
  const bool is_ours = has_cframes && cursor->has_subinterpreters
                           ? is_on_this_stack(walk, frame)
                           : is_this_thread(walk, field(walk, layout->thread_id));
  if (is_ours) {
    cursor->cframe = frame;
    cursor->frame = has_cframes ? read_word(walk, frame + layout->cframe_frame) : frame;
  }
  return field(walk, layout->thread_next);
}

// With one interpreter, the thread has one state, and the one that served last time is tried first.
INLINE void start_python_search(struct runtime_walk* walk) {
  const struct cpython_layout* layout = &walk->runtime.layout.cpython;
  struct cpython_cursor* cursor = &walk->cursor.cpython;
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
  const struct cpython_layout* layout = &walk->runtime.layout.cpython;
  struct cpython_cursor* cursor = &walk->cursor.cpython;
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

// The characters of the string that was last read as an object; zero if it is not a compact one.
INLINE u64 python_characters(const struct runtime_walk* walk, u64 string, u16* width) {
  enum { COMPACT = 1 << 5, ASCII = 1 << 6 };
  const struct cpython_layout* layout = &walk->runtime.layout.cpython;
  const u64 state = field(walk, layout->string_state);
  *width = state >> 2 & 7;
  if (!(state & COMPACT)) return 0;
  return string + (state & ASCII ? layout->ascii_data : layout->unicode_data);
}

// Stands for a string's content: its own hash if it has one yet, or else its last bytes.
INLINE u64 python_string_identity(struct runtime_walk* walk, u64 string) {
  enum { TAIL_WORDS = 8 };
  const struct cpython_layout* layout = &walk->runtime.layout.cpython;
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

INLINE enum runtime_outcome add_python_frame(struct runtime_walk* walk, u64 code, u64 position) {
  const struct cpython_layout* layout = &walk->runtime.layout.cpython;
  struct cpython_cursor* cursor = &walk->cursor.cpython;
  if (!read_object(walk, code, layout->code_size) ||
      field(walk, layout->object_type) != layout->code_type + walk->runtime.bias) {
    return RUNTIME_TORN;
  }
  cursor->name = field(walk, layout->code_name);
  cursor->file = field(walk, layout->code_file);
  cursor->lines = field(walk, layout->code_lines);
  walk->first_line = (u32)field(walk, layout->code_first_line);
  const u32 version = layout->code_version ? field(walk, layout->code_version) : 0;
  u64 identity = mix(mix(code << 16, cursor->lines), walk->first_line << 32 | version);
  // The allocator readily gives a new function all the addresses of one that has been freed.
  if (version == 0) {
    identity = mix(identity, python_string_identity(walk, cursor->name));
    identity = mix(identity, python_string_identity(walk, cursor->file));
  }
  if (layout->code_instructions != 0) position -= code + layout->code_instructions;
  return add_frame(walk, identity, (s32)position);
}

INLINE enum runtime_outcome next_python_frame(struct runtime_walk* walk) {
  enum { REFERENCE_TAG = 3 };
  const struct cpython_layout* layout = &walk->runtime.layout.cpython;
  struct cpython_cursor* cursor = &walk->cursor.cpython;
  const u64 frame = cursor->frame;
  if (!read_object(walk, frame, layout->frame_size)) return RUNTIME_TORN;
  cursor->frame = field(walk, layout->frame_previous);
  const bool is_entry = (u8)field(walk, layout->frame_entry) >= layout->least_entry_value;

  u32 anchor = (u32)frame | ANCHOR_ADDRESS;
  if (!is_entry || layout->entry != CPYTHON_ENTRY_FRAME) {
    const u64 code = field(walk, layout->frame_code) & ~(u64)REFERENCE_TAG;
    const int outcome = add_python_frame(walk, code, field(walk, layout->frame_position));
    if (outcome != RUNTIME_GOES_ON) return (enum runtime_outcome)outcome;
    anchor = ANCHOR_NEXT_LOOP;
  }
  if (layout->entry == CPYTHON_ENTRY_FLAG) anchor = (u32)cursor->cframe | ANCHOR_ADDRESS;
  if (is_entry && layout->cframe_previous != 0) {
    cursor->cframe = read_word(walk, cursor->cframe + layout->cframe_previous);
    // The two chains disagree for a few instructions as the loop is entered.
    if (read_word(walk, cursor->cframe + layout->cframe_frame) != cursor->frame)
      return RUNTIME_TORN;
  }
  if (is_entry) anchor_frames(walk, anchor);
  return cursor->frame != 0 ? RUNTIME_GOES_ON : RUNTIME_COMPLETE;
}

VERIFIED_ONCE int cpython_step(walk_id id) {
  struct runtime_walk* walk = walk_of(id);
  if (!walk) return RUNTIME_TORN;
  if (walk->steps == 0) {
    start_python_search(walk);
    return RUNTIME_GOES_ON;
  }
  if (walk->cursor.cpython.frame == 0) return find_python_thread(walk);
  const enum runtime_outcome outcome = next_python_frame(walk);
  u64* memo = outcome == RUNTIME_TORN ? thread_memo(walk) : 0;
  if (memo) *memo = 0;
  if (outcome == RUNTIME_GOES_ON || outcome == RUNTIME_TOO_DEEP) return outcome;
  if (!walk->cursor.cpython.has_subinterpreters) return outcome;
  // Frames that are placed by counting must all be there.
  if (outcome == RUNTIME_TORN && walk->runtime.layout.cpython.entry == CPYTHON_EVERY_FRAME) {
    return outcome;
  }
  // The thread may have a chain in each of the other interpreters too.
  walk->cursor.cpython.frame = 0;
  return end_chain(walk);
}

VERIFIED_ONCE int cpython_next_text(walk_id id) {
  struct runtime_walk* walk = walk_of(id);
  if (!walk) return 0;
  const struct cpython_layout* layout = &walk->runtime.layout.cpython;
  const struct cpython_cursor* cursor = &walk->cursor.cpython;
  if (walk->text.width != 0) walk->text.part++;
  if (walk->text.part == TEXT_END) return 0;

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
  return 0;
}

// NOLINTEND
