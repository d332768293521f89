// Lists the current thread's PHP frames, which are linked off the machine's stack, and steps over
// the code that opcache's JIT has made.
#pragma once

#include "jit.h"
#include "return_search.h"
#include "thread_local.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// Where the runtime keeps things. Each field is an offset in bytes, unless its comment says not.
RUNTIME_DATA php_layout {
  // The address of the executor's globals. A thread-safe build has one for each thread, and this is
  // then the address of their offset in the thread's storage.
  u64 globals;
  struct thread_variable storage;  // It has no words unless the build is thread-safe.
  struct code_range code;
  u32 loop;             // An address in the interpreter's loop at which its frame is complete.
  u16 loop_frame_size;  // Up to its return address.
  u16 globals_frame;
  u8 function_op_count, function_ops, function_file;
  u8 generator_frame, generator_inner, generator_placeholder;
};
DEFINE_LAYOUT(php)

RUNTIME_DATA php_cursor {
  struct thread_search search;
  u64 has_started;        // This thread's frames have been found.
  u64 frame, last_frame;  // The next to be listed, and the one before it.
  u64 owes_anchor;  // A call of the loop began with the last frame, unless what follows says not.
  u64 has_left_fiber;                  // The frames from here on are on other machine stacks.
  u64 outermost_generator, generator;  // They are not zero in a chain of `yield from`.
  u64 name, scope, file;               // What describes the function last added.
};
DEFINE_CURSOR(php)

// These offsets are the same in every version.
enum {
  PHP_FRAME_OP = 0,
  PHP_FRAME_FUNCTION = 24,
  PHP_FRAME_THIS = 32,
  PHP_FRAME_FLAGS = 40,
  PHP_FRAME_CALLER = 48,
  PHP_FUNCTION_NAME = 8,
  PHP_FUNCTION_SCOPE = 16,
  PHP_CLASS_NAME = 8,
  PHP_STRING_HASH = 8,
  PHP_STRING_LENGTH = 16,
  PHP_STRING_BYTES = 24,
  PHP_OP_LINE = 24,
  PHP_OP_SIZE = 32,
};
enum { PHP_BUILT_IN = 1, PHP_USER_FUNCTION = 2, PHP_EVALUATED = 4 };  // The kinds of function.
enum { PHP_CALLED_FROM_C = 1 << 17 };

// A thread's storage starts with a header, which has the thread's id.
INLINE enum runtime_outcome find_php_frames(struct runtime_walk* walk) {
  enum { THREAD_ID = 16 };
  const struct php_layout* layout = php_layout_of(walk);
  struct php_cursor* cursor = php_cursor_of(walk);
  u64 globals = walk->runtime.bias + layout->globals;
  if (layout->storage.words != 0) {
    u64 storage;
    if (!thread_word_to_try(walk, &layout->storage, &cursor->search, &storage))
      return RUNTIME_COMPLETE;
    if (storage == 0 || !is_this_thread(walk, read_word(walk, storage + THREAD_ID)))
      return RUNTIME_GOES_ON;
    remember_thread_word(walk, &cursor->search);
    globals = storage + read_word(walk, globals);
  }
  cursor->frame = read_word(walk, globals + layout->globals_frame);
  cursor->last_frame = cursor->owes_anchor = cursor->has_left_fiber = cursor->generator = 0;
  cursor->has_started = true;
  return RUNTIME_GOES_ON;
}

// Without opcache, each request compiles its scripts again, at the addresses of the last one's. So
// a name is known by its hash, if PHP has worked that out.
INLINE u64 php_string_identity(struct runtime_walk* walk, u64 string) {
  const u64 hash = string != 0 ? read_word(walk, string + PHP_STRING_HASH) : 0;
  return hash != 0 ? hash : string;
}

// GCC's builds keep the running frame and its op in registers, and seldom store the op.
INLINE u64 php_op(struct runtime_walk* walk, u64 frame, u64 stored, u64 ops, u64 size) {
  const u64 held = sampled_register(walk, UNSPOOL_X86 ? X86_R15 : 28);
  const bool is_held = sampled_register(walk, UNSPOOL_X86 ? X86_R14 : 27) == frame;
  if (is_held && held - ops < size && (held - ops) % PHP_OP_SIZE == 0) return held;
  return stored - ops < size ? stored : 0;
}

// Adds the function that read_object() last read. A position is a line.
INLINE enum runtime_outcome add_php_function(struct runtime_walk* walk, u64 frame, u64 stored_op) {
  const struct php_layout* layout = php_layout_of(walk);
  struct php_cursor* cursor = php_cursor_of(walk);
  u32 line = 0;
  cursor->name = field(walk, PHP_FUNCTION_NAME);
  cursor->scope = cursor->name != 0 ? field(walk, PHP_FUNCTION_SCOPE) : 0;
  cursor->file = walk->detail = 0;
  if ((u8)field(walk, 0) != PHP_BUILT_IN) {
    cursor->file = field(walk, layout->function_file);
    walk->detail = (u32)field(walk, layout->function_file + 8);
    const u64 size = PHP_OP_SIZE * (u64)(u32)field(walk, layout->function_op_count);
    const u64 op = php_op(walk, frame, stored_op, field(walk, layout->function_ops), size);
    if (op != 0) line = read_word(walk, op + PHP_OP_LINE);
  }
  const u64 identity =
      mix(mix(cursor->scope << 16, walk->detail), php_string_identity(walk, cursor->name));
  return add_frame(walk, mix(identity, php_string_identity(walk, cursor->file)), line);
}

// The generators between the one that was resumed and the one that is running have no place in the
// chain of frames. Each points to the next one inwards. Returns the frame that is next outwards, if
// this step has come to it.
INLINE u64 next_delegating_generator(struct runtime_walk* walk) {
  const struct php_layout* layout = php_layout_of(walk);
  struct php_cursor* cursor = php_cursor_of(walk);
  const u64 generator = cursor->generator;
  cursor->generator = read_word(walk, generator + layout->generator_inner);
  if (read_word(walk, cursor->generator + layout->generator_frame) != cursor->last_frame) return 0;
  cursor->generator = generator != cursor->outermost_generator ? cursor->outermost_generator : 0;
  cursor->owes_anchor = false;
  return read_word(walk, generator + layout->generator_frame);
}

INLINE enum runtime_outcome php_next_frame(struct runtime_walk* walk) {
  const struct php_layout* layout = php_layout_of(walk);
  struct php_cursor* cursor = php_cursor_of(walk);
  if (walk->steps == 0) cursor->has_started = false;
  if (!cursor->has_started) return find_php_frames(walk);
  const bool is_delegating = cursor->generator != 0;
  const u64 frame = is_delegating ? next_delegating_generator(walk) : cursor->frame;
  if (frame == 0) {
    if (is_delegating) return RUNTIME_GOES_ON;
    if (cursor->owes_anchor || cursor->has_left_fiber) anchor_frames(walk, ANCHOR_NEXT_LOOP);
    return RUNTIME_COMPLETE;
  }
  if (!read_object(walk, frame, PHP_FRAME_CALLER + 8)) return RUNTIME_TORN;
  if (!is_delegating) cursor->frame = field(walk, PHP_FRAME_CALLER);
  const u64 function = field(walk, PHP_FRAME_FUNCTION);
  const u64 op = field(walk, PHP_FRAME_OP);
  const bool is_called_from_c = field(walk, PHP_FRAME_FLAGS) & PHP_CALLED_FROM_C;
  if (function == 0) {
    const u64 generator = frame - layout->generator_placeholder;
    if (field(walk, PHP_FRAME_THIS) == generator)
      cursor->generator = cursor->outermost_generator = generator;
    return RUNTIME_GOES_ON;
  }
  cursor->last_frame = frame;

  // A built-in function is too short to have the other fields.
  if (!read_object(walk, function, layout->function_file + 12U))
    read_object(walk, function, PHP_FUNCTION_SCOPE + 8);
  const u8 kind = field(walk, 0);
  if (kind != PHP_BUILT_IN && kind != PHP_USER_FUNCTION && kind != PHP_EVALUATED)
    return RUNTIME_TORN;
  if (kind == PHP_BUILT_IN && field(walk, PHP_FUNCTION_NAME) == 0) {
    // If it has called a function, it is the root of a fiber, and its caller is what resumed that.
    if (op == 0 && cursor->owes_anchor) cursor->has_left_fiber = true;
    return RUNTIME_GOES_ON;
  }
  if (cursor->owes_anchor && !cursor->has_left_fiber) anchor_frames(walk, ANCHOR_NEXT_LOOP);
  cursor->owes_anchor = kind != PHP_BUILT_IN && is_called_from_c;
  return add_php_function(walk, frame, op);
}

INLINE void php_next_text(struct runtime_walk* walk) {
  const struct php_cursor* cursor = php_cursor_of(walk);
  enum text_part part = TEXT_NAME;
  u64 string = cursor->name;
  if (walk->text.width != 0 && walk->text.part == TEXT_NAME) {
    part = TEXT_FILE;
    string = cursor->file;
  } else if (walk->text.part == TEXT_FILE && cursor->scope != 0) {
    part = TEXT_OWNER;
    string = read_word(walk, cursor->scope + PHP_CLASS_NAME);
  } else if (walk->text.width != 0) {
    walk->text.part = TEXT_END;
    return;
  }
  u64 length = 0;
  if (string != 0 && !read_target(walk, &length, sizeof length, string + PHP_STRING_LENGTH)) {
    return fail_description(walk, string);
  }
  add_bytes(walk, part, string + PHP_STRING_BYTES, length, MAX_NAME_LENGTH);
}

// The interpreter's loop jumps to the JIT's code, which then runs in the loop's own frame. It goes
// below that only to save the registers as it leaves a trace.
INLINE enum walk_outcome php_unwind(struct runtime_walk* walk, struct unwind_state* frame,
                                    struct stack_reader* reader) {
  enum { MOST_SAVED = 47 * 8 };
  if (!UNSPOOL_X86 || walk->runtime.kind == 0) return jit_unwind(walk, frame, reader);
  const struct php_layout* layout = php_layout_of(walk);
  const u64 bias = walk->runtime.bias;
  const u64 usual = frame->registers.value[SP_REGISTER] + layout->loop_frame_size;
  const u64 slot = find_return_slot(id_of(walk), usual, usual + MOST_SAVED,
                                    bias + layout->code.start, layout->code.size);
  if (slot == 0) return WALK_HANDED_OFF;
  frame->registers.value[SP_REGISTER] = slot - layout->loop_frame_size;
  frame->registers.value[PC_REGISTER] = bias + layout->loop;
  frame->registers.interrupted = 1;
  return WALK_GOES_ON;
}

END_SHARED
// NOLINTEND
