// Lists the current thread's Perl frames. Perl keeps a context for each block that it is in, in a
// chain of arrays. A sub's context has the statement that called it, which has a file and a line.
#pragma once

#include "thread_local.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// Where the runtime keeps things. Each field is an offset in bytes, unless its comment says not.
RUNTIME_DATA perl_layout {
  // A threaded build has these in each interpreter. In any other they are addresses in its file.
  u64 statement, contexts;
  struct thread_variable interpreter;  // It has no words before 5.36, or without threads.
  u64 first_interpreter;               // For the other threaded builds, the address of a pointer.
  u16 interpreter_handler;             // It points into the stack of the interpreter's thread.
  u8 is_threaded;
  u8 context_size, context_sub;
  u8 stash_extras;  // Zero if they follow a stash's buckets, as they do before 5.36.
};
DEFINE_LAYOUT(perl)

RUNTIME_DATA perl_cursor {
  u64 first_context, context;  // `context` is the one that was last looked at in this array.
  u64 outer_contexts;
  u64 statement;  // The one that is running in the next frame.
  u64 is_in_main;
  u64 sub, name, stash, file;  // What describes the function last added.
};
DEFINE_CURSOR(perl)

// These offsets are the same in every version.
enum {
  PERL_CONTEXTS_FIRST = 8,
  PERL_CONTEXTS_OUTER = 16,
  PERL_CONTEXTS_LAST_INDEX = 32,
  PERL_CONTEXT_CALLER = 16,
  PERL_CONTEXT_RETURN = 48,
  PERL_STATEMENT_TYPE = 32,
  PERL_STATEMENT_LINE = 36,
  PERL_STATEMENT_FILE = 48,
  PERL_STATEMENT_SERIAL = 60,
  PERL_SUB_STASH = 32,
  PERL_SUB_GLOB = 56,
  PERL_SUB_FLAGS = 92,
  PERL_GLOB_NAME = 32,
  PERL_GLOB_STASH = 40,
  PERL_STASH_LAST_BUCKET = 24,
  PERL_EXTRAS_NAME_COUNT = 28,
  PERL_KEY_LENGTH = 4,
  PERL_KEY_BYTES = 8,
};

// The low half of a context's first byte is its kind, and the rest are flags.
enum { PERL_SORT_BLOCK = 0, PERL_BLOCK = 2, PERL_SUB = 9, PERL_FORMAT = 10, PERL_EVAL = 11 };
enum { PERL_EVAL_IS_BLOCK = 0xc0, PERL_SUB_IS_IN_PATTERN = 0x80 };

// What a description's detail says.
enum perl_function { PERL_NAMED_SUB, PERL_EVALUATED_TEXT, PERL_MAIN_PROGRAM };

INLINE enum runtime_outcome find_perl_contexts(struct runtime_walk* walk) {
  const struct perl_layout* layout = perl_layout_of(walk);
  struct perl_cursor* cursor = perl_cursor_of(walk);
  u64 base = walk->runtime.bias;
  if (layout->interpreter.words != 0) {
    base = read_word(walk, thread_variable_address(walk, &layout->interpreter));
  } else if (layout->is_threaded) {
    base = read_word(walk, base + layout->first_interpreter);
    if (!is_on_this_stack(walk, read_word(walk, base + layout->interpreter_handler)))
      return RUNTIME_COMPLETE;
  }
  cursor->statement = read_word(walk, base + layout->statement);
  cursor->outer_contexts = read_word(walk, base + layout->contexts);
  cursor->context = cursor->first_context = cursor->is_in_main = 0;
  return RUNTIME_GOES_ON;
}

// Adds a frame that is at cursor->statement. A position is a line.
INLINE enum runtime_outcome add_perl_frame(struct runtime_walk* walk, enum perl_function kind,
                                           u64 sub) {
  enum { TYPE_MASK = 0x1ff };
  struct perl_cursor* cursor = perl_cursor_of(walk);
  const u64 glob = sub != 0 ? read_word(walk, read_word(walk, sub) + PERL_SUB_GLOB) : 0;
  if (!read_object(walk, cursor->statement, PERL_STATEMENT_SERIAL + 4)) return RUNTIME_TORN;
  // The compiler has one statement, with no type, that it changes for each file that it is in.
  const bool is_compiling = (field(walk, PERL_STATEMENT_TYPE) & TYPE_MASK) == 0;
  cursor->sub = sub;
  cursor->file = is_compiling ? 0 : field(walk, PERL_STATEMENT_FILE);
  walk->detail = kind;
  const u64 serial = is_compiling ? 0 : (u32)field(walk, PERL_STATEMENT_SERIAL);
  const u64 identity = mix(mix(mix(kind, glob), cursor->file), serial);
  return add_frame(walk, identity, is_compiling ? 0 : field(walk, PERL_STATEMENT_LINE));
}

INLINE enum runtime_outcome next_perl_context(struct runtime_walk* walk) {
  const struct perl_layout* layout = perl_layout_of(walk);
  struct perl_cursor* cursor = perl_cursor_of(walk);
  cursor->context -= layout->context_size;
  if (!read_object(walk, cursor->context, layout->context_sub + 12U)) return RUNTIME_TORN;
  const u8 flags = field(walk, 0);
  const u8 kind = flags & 15;
  cursor->is_in_main = kind == PERL_BLOCK;
  // These are parts of the sub that they are in, but are run by another call of the loop.
  if (kind == PERL_SORT_BLOCK || (kind == PERL_SUB && (flags & PERL_SUB_IS_IN_PATTERN))) {
    anchor_frames(walk, ANCHOR_NEXT_LOOP);
    return RUNTIME_GOES_ON;
  }
  const bool is_sub = kind == PERL_SUB || kind == PERL_FORMAT;
  if (!is_sub && (kind != PERL_EVAL || (flags & PERL_EVAL_IS_BLOCK))) return RUNTIME_GOES_ON;

  const u64 caller = field(walk, PERL_CONTEXT_CALLER);
  const bool is_called_from_c = field(walk, PERL_CONTEXT_RETURN) == 0;
  // Up to its first statement a sub is still at its caller's, unless it has called itself.
  const bool is_recursive = kind == PERL_SUB && (u32)field(walk, layout->context_sub + 8) != 0;
  if (caller == cursor->statement && !is_recursive && walk->frame_count == walk->list_start)
    return RUNTIME_GOES_ON;
  const enum runtime_outcome outcome =
      add_perl_frame(walk, is_sub ? PERL_NAMED_SUB : PERL_EVALUATED_TEXT,
                     is_sub ? field(walk, layout->context_sub) : 0);
  if (is_called_from_c) anchor_frames(walk, ANCHOR_NEXT_LOOP);
  cursor->statement = caller;
  return outcome;
}

INLINE enum runtime_outcome perl_next_frame(struct runtime_walk* walk) {
  struct perl_cursor* cursor = perl_cursor_of(walk);
  if (walk->steps == 0) return find_perl_contexts(walk);
  if (cursor->context > cursor->first_context) return next_perl_context(walk);
  if (cursor->outer_contexts != 0) {
    if (!read_object(walk, cursor->outer_contexts, PERL_CONTEXTS_LAST_INDEX + 4))
      return RUNTIME_TORN;
    const u32 count = field(walk, PERL_CONTEXTS_LAST_INDEX) + 1;
    cursor->first_context = field(walk, PERL_CONTEXTS_FIRST);
    cursor->context = cursor->first_context + (u64)count * perl_layout_of(walk)->context_size;
    cursor->outer_contexts = field(walk, PERL_CONTEXTS_OUTER);
    cursor->is_in_main = false;
    return RUNTIME_GOES_ON;
  }
  // The outermost context is a plain block only while the main program is running.
  if (!cursor->is_in_main) return RUNTIME_COMPLETE;
  const enum runtime_outcome outcome = add_perl_frame(walk, PERL_MAIN_PROGRAM, 0);
  anchor_frames(walk, ANCHOR_NEXT_LOOP);
  return outcome == RUNTIME_GOES_ON ? RUNTIME_COMPLETE : outcome;
}

// Each value has a head, whose first word points to its body. A name is a hash's key.
INLINE void find_perl_names(struct runtime_walk* walk) {
  enum { HAS_NO_GLOB = 0x8000 };
  struct perl_cursor* cursor = perl_cursor_of(walk);
  read_object(walk, read_word(walk, cursor->sub), PERL_SUB_FLAGS + 4);
  cursor->name = field(walk, PERL_SUB_GLOB);
  cursor->stash = field(walk, PERL_SUB_STASH);
  if (field(walk, PERL_SUB_FLAGS) & HAS_NO_GLOB) return;
  read_object(walk, read_word(walk, cursor->name), PERL_GLOB_STASH + 8);
  cursor->name = field(walk, PERL_GLOB_NAME);
  cursor->stash = field(walk, PERL_GLOB_STASH);
}

INLINE u64 perl_stash_name(struct runtime_walk* walk, u64 stash) {
  enum { FLAGS = 12, BUCKETS = 16, HAS_EXTRAS = 0x2000000 };
  if (!read_object(walk, stash, BUCKETS + 8) || !(field(walk, FLAGS) & HAS_EXTRAS)) return 0;
  const u64 body = field(walk, 0);
  const u8 offset = perl_layout_of(walk)->stash_extras;
  const u64 extras =
      offset ? body + offset
             : field(walk, BUCKETS) + 8 * (read_word(walk, body + PERL_STASH_LAST_BUCKET) + 1);
  read_object(walk, extras, PERL_EXTRAS_NAME_COUNT + 4);
  // A stash that has had several names has an array of them.
  return (u32)field(walk, PERL_EXTRAS_NAME_COUNT) != 0 ? read_word(walk, field(walk, 0))
                                                       : field(walk, 0);
}

// A key is in Latin-1, unless the byte of flags after it says UTF-8.
INLINE void add_perl_key(struct runtime_walk* walk, enum text_part part, u64 key, u32 skipped) {
  enum { IS_UTF8 = 1 };
  const u32 length = read_word(walk, key) >> 8 * PERL_KEY_LENGTH;
  add_bytes(walk, part, key + PERL_KEY_BYTES + skipped, length > skipped ? length - skipped : 0,
            MAX_NAME_LENGTH);
  u8 flags;
  read_target(walk, &flags, sizeof flags, key + PERL_KEY_BYTES + length + 1);
  if (part != TEXT_FILE && !(flags & IS_UTF8)) walk->text.width = 1;
}

INLINE void perl_next_text(struct runtime_walk* walk) {
  struct perl_cursor* cursor = perl_cursor_of(walk);
  enum text_part part = TEXT_NAME;
  u64 key;
  if (walk->text.width == 0) {
    find_perl_names(walk);
    key = cursor->name;
  } else if (walk->text.part == TEXT_NAME) {
    part = TEXT_OWNER;
    key = perl_stash_name(walk, cursor->stash);
  } else if (walk->text.part != TEXT_OWNER || cursor->file == 0) {
    walk->text.part = TEXT_END;
    return;
  } else if (perl_layout_of(walk)->is_threaded) {
    return add_c_string(walk, TEXT_FILE, cursor->file);
  } else {
    part = TEXT_FILE;  // It is a glob, whose name is "_<" and then the file's.
    key = read_word(walk, read_word(walk, cursor->file) + PERL_GLOB_NAME);
  }
  add_perl_key(walk, part, key, part == TEXT_FILE ? 2 : 0);
}

END_SHARED
// NOLINTEND
