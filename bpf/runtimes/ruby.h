// Lists the current thread's Ruby frames, and steps over the code that YJIT has made. Ruby keeps an
// array of control frames for each fiber, whether it is interpreting or running compiled code.
#pragma once

#include "jit.h"
#include "return_search.h"
#include "ruby/objects.h"
#include "thread_local.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

RUNTIME_DATA ruby_cursor {
  struct thread_search search;
  u64 first_thread, thread;       // For Ruby 2.7, whose threads are searched instead.
  u64 frame, frames_end;          // `frame` is zero until this thread's frames have been found.
  struct ruby_function function;  // The one that was last added.
};
DEFINE_CURSOR(ruby)

// These are offsets in an execution context, and in a control frame.
enum { RUBY_STACK = 0, RUBY_STACK_WORDS = 8, RUBY_INNERMOST_FRAME = 16 };
enum { RUBY_PC = 0, RUBY_CODE = 16, RUBY_ENVIRONMENT = 32 };

// These are in the flags of a frame's environment.
enum {
  RUBY_KIND_MASK = 0x7fff0001,
  RUBY_TOP_FRAME = 0x44440001,
  RUBY_C_METHOD_FRAME = 0x55550001,
  RUBY_C_BLOCK_FRAME = 0x66660001,
  RUBY_DUMMY_FRAME = 0x79990001,
  RUBY_ENDS_LOOP = 0x20,  // A call of the interpreter's loop returns when this frame does.
};

// Starts the walk if `context` is an execution context, which its thread points back to.
INLINE bool try_ruby_context(struct runtime_walk* walk, u64 context) {
  const struct ruby_layout* layout = ruby_layout_of(walk);
  struct ruby_cursor* cursor = ruby_cursor_of(walk);
  if (context == 0 || !read_object(walk, context, layout->context_thread + 8U) ||
      read_word(walk, field(walk, layout->context_thread) + layout->thread_context) != context) {
    return false;
  }
  // A thread would pass that test too, where both have the other at the same offset.
  const u64 size = 8 * field(walk, RUBY_STACK_WORDS);
  if (size >> 32 != 0 || field(walk, RUBY_INNERMOST_FRAME) - field(walk, RUBY_STACK) >= size)
    return false;
  cursor->frame = field(walk, RUBY_INNERMOST_FRAME);
  cursor->frames_end = field(walk, RUBY_STACK) + size;
  return true;
}

// Ruby 2.7 knows only which context holds its lock. From there, its threads are linked in a ring.
INLINE enum runtime_outcome try_next_ruby_thread(struct runtime_walk* walk) {
  enum { MOST_THREADS = 2048, THREAD_ID = 72 };
  const struct ruby_layout* layout = ruby_layout_of(walk);
  struct ruby_cursor* cursor = ruby_cursor_of(walk);
  if (walk->steps == 0) {
    const u64 context = read_word(walk, walk->runtime.bias + layout->running_context);
    cursor->thread = cursor->first_thread = read_word(walk, context + layout->context_thread);
  } else if (cursor->thread == cursor->first_thread || walk->steps > MOST_THREADS) {
    return RUNTIME_COMPLETE;
  }
  if (!read_object(walk, cursor->thread, THREAD_ID + 8)) return RUNTIME_COMPLETE;
  cursor->thread = field(walk, 0);
  if (is_this_thread(walk, field(walk, THREAD_ID)))
    try_ruby_context(walk, field(walk, layout->thread_context));
  return RUNTIME_GOES_ON;
}

INLINE enum runtime_outcome find_ruby_frames(struct runtime_walk* walk) {
  const struct ruby_layout* layout = ruby_layout_of(walk);
  struct ruby_cursor* cursor = ruby_cursor_of(walk);
  if (layout->running_context != 0) return try_next_ruby_thread(walk);
  u64 context;
  if (!thread_word_to_try(walk, &layout->context, &cursor->search, &context))
    return RUNTIME_COMPLETE;
  if (try_ruby_context(walk, context)) remember_thread_word(walk, &cursor->search);
  return RUNTIME_GOES_ON;
}

INLINE enum runtime_outcome add_ruby_c_method(struct runtime_walk* walk, u64 method) {
  struct ruby_function* function = &ruby_cursor_of(walk)->function;
  if (!read_object(walk, method, RUBY_METHOD_OWNER + 8) ||
      !ruby_is_memo(field(walk, 0), RUBY_METHOD)) {
    return RUNTIME_TORN;
  }
  function->stage = RUBY_SEND_SYMBOL;
  function->name = field(walk, RUBY_METHOD_DEFINITION);
  function->holder = field(walk, RUBY_METHOD_OWNER);
  walk->detail = 0;
  return add_frame(
      walk, mix(mix(function->name << 16, function->holder), field(walk, RUBY_METHOD_CALLED_ID)),
      0);
}

// Adds a frame that runs bytecode. Its position is how many words of that the frame has begun on.
INLINE enum runtime_outcome add_ruby_code(struct runtime_walk* walk, u64 code, u64 pc,
                                          u64 environment, u64 flags) {
  const struct ruby_layout* layout = ruby_layout_of(walk);
  struct ruby_function* function = &ruby_cursor_of(walk)->function;
  if (!read_object(walk, code, RUBY_CODE_BODY + 8) || !ruby_is_memo(field(walk, 0), RUBY_BYTECODE))
    return RUNTIME_TORN;
  const u64 body = field(walk, RUBY_CODE_BODY);
  if (!read_object(walk, body, layout->body_lines + RUBY_LINES_INDEX + 8U)) return RUNTIME_TORN;
  const u64 bytecode = field(walk, RUBY_BODY_BYTECODE);
  const u32 words = field(walk, RUBY_BODY_WORDS);
  // Ruby pushes a frame that never runs before it starts an extension.
  if ((flags & RUBY_KIND_MASK) == RUBY_TOP_FRAME && pc == bytecode) return RUNTIME_GOES_ON;
  *function = (struct ruby_function){
      .stage = RUBY_SEND_LABEL,
      .name = field(walk, RUBY_BODY_LABEL),
      .path = field(walk, RUBY_BODY_PATH),
      .lines = field(walk, layout->body_lines),
      .line_count = (u32)field(walk, layout->body_lines + RUBY_LINES_COUNT),
      .line_index = field(walk, layout->body_lines + RUBY_LINES_INDEX),
      .words = words,
      .holder = environment,
  };
  const u32 first_line = (u32)field(walk, RUBY_BODY_FIRST_LINE) >> (layout->has_tagged_line & 1);
  walk->detail = first_line | (u64)ruby_line_index_size(function) << 32;
  // Code that has been collected may leave all its addresses to other code, but seldom its name.
  u64 identity = mix(mix(mix(body << 16, bytecode), function->path), walk->detail + words);
  read_object(walk, function->name + RUBY_FIRST_FIELD, 24);
  identity = mix(mix(mix(identity, field(walk, 0)), field(walk, 8)), field(walk, 16));
  // Compiled code sets `pc` only before it calls something.
  const u64 position = (pc - bytecode) / 8;
  const enum runtime_outcome outcome = add_frame(walk, identity, position <= words ? position : 0);
  if (flags & RUBY_ENDS_LOOP) anchor_frames(walk, ANCHOR_NEXT_LOOP);
  return outcome;
}

INLINE enum runtime_outcome ruby_next_frame(struct runtime_walk* walk) {
  struct ruby_cursor* cursor = ruby_cursor_of(walk);
  if (walk->steps == 0) cursor->frame = 0;
  if (cursor->frame == 0) return find_ruby_frames(walk);
  if (cursor->frame >= cursor->frames_end) return RUNTIME_COMPLETE;
  if (!read_object(walk, cursor->frame, RUBY_ENVIRONMENT + 8)) return RUNTIME_TORN;
  cursor->frame += ruby_layout_of(walk)->frame_size;
  const u64 pc = field(walk, RUBY_PC);
  const u64 code = field(walk, RUBY_CODE);
  const u64 environment = field(walk, RUBY_ENVIRONMENT);
  read_ruby_environment(walk, environment);
  const u64 flags = field(walk, RUBY_FLAGS);
  const u64 kind = flags & RUBY_KIND_MASK;
  if (kind == RUBY_DUMMY_FRAME || kind == RUBY_C_BLOCK_FRAME) return RUNTIME_GOES_ON;
  const enum runtime_outcome outcome = kind == RUBY_C_METHOD_FRAME
                                           ? add_ruby_c_method(walk, field(walk, RUBY_METHOD_ENTRY))
                                           : add_ruby_code(walk, code, pc, environment, flags);
  // The innermost frame may be only half made.
  const bool is_innermost = walk->frame_count == walk->list_start;
  return outcome == RUNTIME_TORN && is_innermost ? RUNTIME_GOES_ON : outcome;
}

INLINE void ruby_next_text(struct runtime_walk* walk) {
  describe_ruby_function(walk, &ruby_cursor_of(walk)->function);
}

// YJIT's code pushes a few registers when the interpreter enters it, and a few more around some
// calls. Calls from one compiled method to another take no room on this stack.
INLINE enum walk_outcome ruby_unwind(struct runtime_walk* walk, struct unwind_state* frame,
                                     struct stack_reader* reader) {
  enum { MOST_PUSHED = 24 * 8 };
  if (!UNSPOOL_X86 || walk->runtime.kind == 0) return jit_unwind(walk, frame, reader);
  const struct code_range code = ruby_layout_of(walk)->code;
  const u64 sp = frame->registers.value[SP_REGISTER];
  // ZJIT keeps a frame pointer, as YJIT does if it is asked to.
  u64 fp = 0;
  const bool may_have_frame =
      read_register(frame, reader, FP_REGISTER, &fp) && fp - sp < MOST_PUSHED;
  const u64 slot = find_return_slot(id_of(walk), sp, may_have_frame ? fp : sp + MOST_PUSHED,
                                    walk->runtime.bias + code.start, code.size);
  if (slot == 0) return jit_unwind(walk, frame, reader);
  const struct rule rule = {(s32)(slot + 8 - sp), RULE_STACK,   SP_REGISTER, -1,
                            REGISTER_UNCHANGED,   REGISTER_LOST};
  return step(frame, reader, rule);
}

END_SHARED
// NOLINTEND
