// Ruby's objects, and how a function's name, class, file and lines are found among them.
#pragma once

#include "../return_search.h"
#include "../thread_local.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// Where the runtime keeps things. Each field is an offset in bytes, unless its comment says not.
RUNTIME_DATA ruby_layout {
  struct thread_variable context;  // The pointer to a thread's execution context.
  u64 running_context;             // For 2.7, the address of the one such pointer that there is.
  u64 symbols;                     // The address of the table of symbols, or zero.
  struct code_range code;
  u16 singleton_flag;  // In the flags of a class.
  u8 last_operator;    // The highest id that has no flags in its low bits.
  u8 context_thread, thread_context;
  u8 frame_size;
  u8 body_lines, line_entry_size;
  u8 has_tagged_line;  // Whether a function's first line is a Ruby integer.
  u8 has_old_strings;  // Whether a short string has its length among its flags.
  // Before 3.3 both are zero, and each is instead the class's first instance variable.
  u8 class_path, class_attached;
  u8 class_variables;  // For 3.2. Earlier versions have a hash table of them.
};
DEFINE_LAYOUT(ruby)

// Every object starts with its flags and its class. These are in the flags.
enum {
  RUBY_TYPE_MASK = 0x1f,
  RUBY_CLASS = 2,
  RUBY_MODULE = 3,
  RUBY_STRING = 5,
  RUBY_ARRAY = 7,
  RUBY_MEMO = 0x1a,
  RUBY_STORAGE_FLAG =
      1 << 13,  // An array has its items in itself, but a string has them elsewhere.
};
enum ruby_memo { RUBY_SPECIAL_VARIABLES = 2, RUBY_METHOD = 6, RUBY_BYTECODE = 7 };

// These offsets are the same in every version.
enum {
  RUBY_FIRST_FIELD = 16,
  RUBY_METHOD_DEFINITION = 16,
  RUBY_METHOD_CALLED_ID = 24,
  RUBY_METHOD_OWNER = 32,
  RUBY_DEFINITION_ID = 32,
  RUBY_CODE_BODY = 16,
  RUBY_BODY_WORDS = 4,
  RUBY_BODY_BYTECODE = 8,
  RUBY_BODY_PATH = 64,
  RUBY_BODY_LABEL = 80,
  RUBY_BODY_FIRST_LINE = 88,
  RUBY_LINES_COUNT = 16,  // This and the next count from body_lines.
  RUBY_LINES_INDEX = 24,
};

// A description's detail has the first line in its low half. Above that is the size of the index
// that its lines start with, and this flag.
#define RUBY_IS_SINGLETON_METHOD (1ULL << 63)

enum ruby_stage {
  RUBY_SEND_SYMBOL,
  RUBY_SEND_LABEL,
  RUBY_SEND_PATH,
  RUBY_SEND_LINE_INDEX,
  RUBY_SEND_LINES,
  RUBY_FIND_METHOD,
  RUBY_SEND_CLASS,
  RUBY_END,
};

struct ruby_function {
  u64 stage;
  u64 name;  // A string, or for a method that is written in C, its definition.
  u64 path;
  u64 lines, line_count, line_index, words;
  u64 holder;  // An environment up to RUBY_FIND_METHOD, and then a class.
};

INLINE bool ruby_is_memo(u64 flags, enum ruby_memo kind) {
  return (flags & 0xf01f) == (u64)(kind << 12 | RUBY_MEMO);
}

// An environment's address is that of the last of these.
enum { RUBY_METHOD_ENTRY = 0, RUBY_OUTER_ENVIRONMENT = 8, RUBY_FLAGS = 16 };

INLINE bool read_ruby_environment(struct runtime_walk* walk, u64 environment) {
  return read_object(walk, environment - RUBY_FLAGS, RUBY_FLAGS + 8);
}

// src/runtimes/ruby/function.cc explains the index.
INLINE u32 ruby_line_index_size(const struct ruby_function* function) {
  if (function->line_count < 2) return 0;
  const u64 size = function->words < 54 ? (function->words + 8) / 9 * 8
                                        : 48 + (function->words - 54 + 511) / 512 * 80;
  return size < MAX_LINE_TABLE_SIZE ? size : MAX_LINE_TABLE_SIZE;
}

// Returns `value` itself unless it is an array.
INLINE u64 ruby_item(struct runtime_walk* walk, u64 value, u64 index) {
  read_object(walk, value, 40);
  const u64 flags = field(walk, 0);
  if ((flags & RUBY_TYPE_MASK) != RUBY_ARRAY) return value;
  return read_word(
      walk, (flags & RUBY_STORAGE_FLAG ? value + RUBY_FIRST_FIELD : field(walk, 32)) + 8 * index);
}

// Symbols are listed by their serial numbers, in arrays of 512 pairs of a string and a symbol.
INLINE u64 ruby_symbol_name(struct runtime_walk* walk, u64 id) {
  const struct ruby_layout* layout = ruby_layout_of(walk);
  if (layout->symbols == 0) return 0;
  const u64 serial = id > layout->last_operator ? id >> 4 : id;
  const u64 arrays = read_word(walk, walk->runtime.bias + layout->symbols + 16);
  return ruby_item(walk, ruby_item(walk, arrays, serial / 512), serial % 512 * 2);
}

// `offset` is class_path or class_attached.
INLINE u64 ruby_class_field(struct runtime_walk* walk, u64 class_object, u8 offset) {
  enum { EXTENSION = 24, TABLE = 8, ENTRIES = 48, VALUE = 16 };
  const struct ruby_layout* layout = ruby_layout_of(walk);
  if (offset != 0) return read_word(walk, class_object + offset);
  if (layout->class_variables != 0)
    return read_word(walk, read_word(walk, class_object + layout->class_variables));
  const u64 table = read_word(walk, read_word(walk, class_object + EXTENSION) + TABLE);
  return read_word(walk, read_word(walk, table + ENTRIES) + VALUE);
}

// Sends nothing unless `string` is one.
INLINE void add_ruby_string(struct runtime_walk* walk, enum text_part part, u64 string) {
  if (!read_object(walk, string, 32) && part != TEXT_OWNER && string != 0)
    return fail_description(walk, string);
  const u64 flags = field(walk, 0);
  u64 length = field(walk, RUBY_FIRST_FIELD);
  u64 bytes = string + 24;
  if (flags & RUBY_STORAGE_FLAG) {
    bytes = field(walk, 24);
  } else if (ruby_layout_of(walk)->has_old_strings) {
    length = flags >> 14 & 31;
    bytes = string + RUBY_FIRST_FIELD;
  }
  add_bytes(walk, part, bytes, (flags & RUBY_TYPE_MASK) == RUBY_STRING ? length : 0,
            MAX_NAME_LENGTH);
}

// A block's environment leads out to that of its method, which has the method's entry.
INLINE void find_ruby_method(struct runtime_walk* walk, struct ruby_function* function) {
  enum { IS_OUTERMOST = 2 };
  if (read_ruby_environment(walk, function->holder) && !(field(walk, RUBY_FLAGS) & IS_OUTERMOST)) {
    function->holder = field(walk, RUBY_OUTER_ENVIRONMENT) & ~3ULL;
    return;
  }
  u64 method = field(walk, RUBY_METHOD_ENTRY);
  if (ruby_is_memo(read_word(walk, method), RUBY_SPECIAL_VARIABLES))
    method = read_word(walk, method + 8);
  function->stage = ruby_is_memo(read_word(walk, method), RUBY_METHOD) ? RUBY_SEND_CLASS : RUBY_END;
  function->holder = read_word(walk, method + RUBY_METHOD_OWNER);
}

// A class's own method belongs to a singleton class, which is attached to it.
INLINE u64 ruby_class_name(struct runtime_walk* walk, u64 owner) {
  const struct ruby_layout* layout = ruby_layout_of(walk);
  const u64 flags = read_word(walk, owner);
  if ((flags & RUBY_TYPE_MASK) == RUBY_CLASS && (flags & layout->singleton_flag)) {
    walk->detail |= RUBY_IS_SINGLETON_METHOD;
    owner = ruby_class_field(walk, owner, layout->class_attached);
    const u64 type = read_word(walk, owner) & RUBY_TYPE_MASK;
    if (type != RUBY_CLASS && type != RUBY_MODULE) return 0;
  }
  return ruby_class_field(walk, owner, layout->class_path);
}

INLINE void describe_ruby_function(struct runtime_walk* walk, struct ruby_function* function) {
  enum text_part part = TEXT_NAME;
  u64 string = function->name;
  switch (function->stage++) {
    case RUBY_SEND_SYMBOL:
      string = ruby_symbol_name(walk, read_word(walk, function->name + RUBY_DEFINITION_ID));
      function->stage = RUBY_SEND_CLASS;
      break;
    case RUBY_SEND_LABEL: break;
    case RUBY_SEND_PATH:
      // It is a string, or an array of the path as it was given and the real one.
      part = TEXT_FILE;
      string = ruby_item(walk, function->path, 0);
      break;
    case RUBY_SEND_LINE_INDEX:
      return add_bytes(walk, TEXT_LINES, function->line_index, walk->detail >> 32,
                       MAX_LINE_TABLE_SIZE);
    case RUBY_SEND_LINES:
      return add_bytes(walk, TEXT_LINES, function->lines,
                       function->line_count * ruby_layout_of(walk)->line_entry_size,
                       2 * MAX_LINE_TABLE_SIZE);
    case RUBY_FIND_METHOD:
      function->stage = RUBY_FIND_METHOD;
      return find_ruby_method(walk, function);
    case RUBY_SEND_CLASS:
      part = TEXT_OWNER;
      string = ruby_class_name(walk, function->holder);
      break;
    default: walk->text.part = TEXT_END; return;
  }
  add_ruby_string(walk, part, string);
}

END_SHARED
// NOLINTEND
