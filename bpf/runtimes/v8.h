// Lists the JavaScript functions on the current thread's stack. However V8 runs a function, it
// gives each call a frame on the machine's stack, with the function just below the frame pointer.
#pragma once

#include "walker.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// Where the runtime keeps things. Each field is an offset in bytes, unless its comment says not.
RUNTIME_DATA v8_layout {
  s8 frame_context, frame_function, frame_bytecode, frame_position;  // From the frame pointer.
  u8 wasm_marker, regexp_marker;  // What those kinds of frame have in place of a context.
  u8 regexp_data;                 // Zero if a regular expression is called with its data itself.
  u8 map_type;
  u8 function_shared;
  u8 shared_name, shared_script, shared_literal_id;
  u8 script_name, script_id;
  u8 scope_local_count, scope_locals;
  u8 string_length, string_data, external_data;
  u8 cons_first, cons_second, sliced_parent, sliced_offset, thin_actual;
  u16 shared_type, scope_type, script_type, bytecode_type;  // Instance types.
};
DEFINE_LAYOUT(v8)

// What user space needs to know of a stack in order to say which code is running in it.
enum v8_hint {
  V8_RETURN_ADDRESS,  // Where the innermost code returns to, if it has not built a frame.
  V8_WASM_INSTANCE,   // The object of a WebAssembly instance.
  V8_REGEXP_DATA,     // The object that has the pattern and the code of a regular expression.
};

enum { MAX_PENDING_STRINGS = 16 };

RUNTIME_DATA v8_cursor {
  u64 frame_start;
  u64 wasm_instance;                         // The last that there was a hint about.
  u64 shared_map, bytecode_map, script_map;  // Each is zero until this walk has met one.
  u64 script, script_id;                     // Of the function last added.
  u64 name, file;                            // The objects that describe the function last added.
  u64 pending;  // How many of `strings` are still to be sent. The last is sent first.
  u64 strings[MAX_PENDING_STRINGS];
};
DEFINE_CURSOR(v8)

// These are the bits of a string's instance type. User space checks them against the build's own.
enum {
  V8_NOT_STRING = 0xff80,
  V8_REPRESENTATION = 7,
  V8_SEQUENTIAL = 0,
  V8_CONS = 1,
  V8_EXTERNAL = 2,
  V8_SLICED = 3,
  V8_THIN = 5,
  V8_ONE_BYTE = 8,
  V8_UNCACHED = 16,
};

// With more locals than this, a ScopeInfo has one table in place of their names.
enum { V8_MAX_INLINE_LOCALS = 74, V8_NO_TYPE = 0xffff, V8_SEARCHED_WORDS = 16 };

// A value is a pointer plus one, or an integer in its upper half.
INLINE bool v8_is_object(u64 value) { return (value & 3) == 1; }

INLINE u64 v8_field(struct runtime_walk* walk, u64 object, u64 offset) {
  return read_word(walk, object - 1 + offset);
}

// While the collector moves an object, its first word is not its map.
INLINE u16 v8_type_by_map(struct runtime_walk* walk, u64 map) {
  return v8_is_object(map) ? v8_field(walk, map, v8_layout_of(walk)->map_type) : V8_NO_TYPE;
}

INLINE u16 v8_type(struct runtime_walk* walk, u64 value) {
  return v8_type_by_map(walk, v8_is_object(value) ? v8_field(walk, value, 0) : 0);
}

// All objects of these types have the same map, so most checks need no read.
INLINE bool v8_map_has_type(struct runtime_walk* walk, u64 map, u16 type, u64* known_map) {
  if (map != *known_map && v8_type_by_map(walk, map) != type) return false;
  *known_map = map;
  return map != 0;
}

// Generated code for WebAssembly or a regular expression has no function in its frame. `second` is
// the word in its place.
INLINE void add_v8_hint(struct runtime_walk* walk, u64 fp, u64 marker, u64 second) {
  enum { REGEXP_ARGUMENT = 32 };  // On x86-64, where its last argument is from the frame pointer.
  const struct v8_layout* layout = v8_layout_of(walk);
  struct v8_cursor* cursor = v8_cursor_of(walk);
  if (marker == layout->wasm_marker && v8_is_object(second) && second != cursor->wasm_instance) {
    add_hint(walk, V8_WASM_INSTANCE, cursor->wasm_instance = second);
  } else if (UNSPOOL_X86 && marker == layout->regexp_marker && marker != 0) {
    const u64 regexp = read_word(walk, fp + REGEXP_ARGUMENT);
    add_hint(walk, V8_REGEXP_DATA,
             layout->regexp_data ? v8_field(walk, regexp, layout->regexp_data) : regexp);
  }
}

INLINE u64 v8_frame_word(const struct runtime_walk* walk, s8 offset) {
  return field(walk, offset - v8_layout_of(walk)->frame_position);
}

// If the frame that read_object() last read is the interpreter's, this returns how far into its
// BytecodeArray it was when it last called anything, and else zero.
INLINE s32 v8_bytecode_position(struct runtime_walk* walk, u64 fp) {
  const struct v8_layout* layout = v8_layout_of(walk);
  const u64 position = v8_frame_word(walk, layout->frame_position);
  if (fp + layout->frame_position < walk->stack_pointer || (u32)position != 0) return 0;
  const u64 bytecode = v8_frame_word(walk, layout->frame_bytecode);
  if (!v8_is_object(bytecode)) return 0;
  const u64 map = v8_field(walk, bytecode, 0);
  return v8_map_has_type(walk, map, layout->bytecode_type, &v8_cursor_of(walk)->bytecode_map)
             ? position >> 32
             : 0;
}

// Adds the function of the frame at `fp`. The frame may be of any kind: one that is not JavaScript
// fails a check here, or else is left out in user space.
INLINE enum runtime_outcome add_v8_frame(struct runtime_walk* walk, u64 fp) {
  const struct v8_layout* layout = v8_layout_of(walk);
  struct v8_cursor* cursor = v8_cursor_of(walk);
  if (!read_object(walk, fp + layout->frame_position, -layout->frame_position))
    return RUNTIME_GOES_ON;
  // V8's other frames have their kind, an integer, in place of the context.
  const u64 function = v8_frame_word(walk, layout->frame_function);
  const u64 context = v8_frame_word(walk, layout->frame_context);
  if (!v8_is_object(context)) add_v8_hint(walk, fp, context, function);
  if (!v8_is_object(context) || !v8_is_object(function)) return RUNTIME_GOES_ON;
  const s32 position = v8_bytecode_position(walk, fp);

  const u64 shared = v8_field(walk, function, layout->function_shared);
  if (!v8_is_object(shared) || !read_object(walk, shared - 1, layout->shared_literal_id + 4U) ||
      !v8_map_has_type(walk, field(walk, 0), layout->shared_type, &cursor->shared_map)) {
    return RUNTIME_GOES_ON;
  }
  const u32 literal_id = field(walk, layout->shared_literal_id);
  const u64 script = field(walk, layout->shared_script);
  cursor->name = literal_id != 0 ? field(walk, layout->shared_name) : 0;  // Zero: a whole script.
  if (script != cursor->script) {
    // A builtin has no script, and is better known by its native frame.
    if (!read_object(walk, script - 1, layout->script_id + 8U) ||
        !v8_map_has_type(walk, field(walk, 0), layout->script_type, &cursor->script_map)) {
      return RUNTIME_GOES_ON;
    }
    cursor->script = script;
    cursor->script_id = field(walk, layout->script_id);
    cursor->file = field(walk, layout->script_name);
  }
  cursor->pending = 0;
  walk->detail = shared;
  // Each worker numbers its scripts afresh, so the address is needed as well.
  const u64 identity = mix(mix(0, shared), cursor->script_id | literal_id);
  const enum runtime_outcome outcome = add_frame(walk, identity, position);
  anchor_frames(walk, (u32)fp | ANCHOR_ADDRESS | ANCHOR_FRAME_POINTER);
  if (UNSPOOL_X86 && walk->steps == 0) {
    // A prologue first pushes the frame pointer, which hides the return address.
    const u64 top = read_word(walk, walk->stack_pointer);
    add_hint(walk, V8_RETURN_ADDRESS, top == fp ? read_word(walk, walk->stack_pointer + 8) : top);
  }
  return outcome;
}

// Where the native walk was handed off, the frame pointer may be lost. So look for the next place
// that has the shape of a frame: two objects, and then a pointer a little further up the stack.
// It searches the words that read_object() last read, which were at `start`. Returns zero for none.
INLINE u64 search_for_v8_frame(struct runtime_walk* walk, u64 start) {
  enum { LARGEST_FRAME = 1 << 20 };
  const u64* words = walk->object;
  for (u64 i = 0; i < V8_SEARCHED_WORDS; i++) {
    const u64 fp = start + 8 * i + 16;
    if ((words[i] & words[i + 1] & 1) && words[i + 2] - fp < LARGEST_FRAME) return fp;
  }
  return 0;
}

// Looks first at the frames that the native walk has been through, and then at the rest of the
// stack if that walk was handed off.
INLINE enum runtime_outcome v8_next_frame(struct runtime_walk* walk) {
  struct v8_cursor* cursor = v8_cursor_of(walk);
  if (walk->steps == 0) {
    cursor->frame_start = walk->stack_pointer;
    cursor->wasm_instance = cursor->shared_map = cursor->bytecode_map = cursor->script_map = 0;
    cursor->script = 1;  // No object is at address zero.
  }
  const u64 start = cursor->frame_start;
  u64 fp;
  if (walk->steps < walk->native_frames) {
    const u32 end = walk->ends[walk->steps % MAX_USER_FRAMES];
    fp = walk->stack_pointer + (s32)(end - (u32)walk->stack_pointer) - 16;
    cursor->frame_start = fp + 16;
  } else if (walk->is_handed_off && walk->steps < MAX_USER_FRAMES &&
             read_object(walk, start, (V8_SEARCHED_WORDS + 2) * 8)) {
    fp = search_for_v8_frame(walk, start);
    cursor->frame_start = fp != 0 ? fp - 8 : start + V8_SEARCHED_WORDS * 8;
  } else {
    return RUNTIME_COMPLETE;
  }
  OPAQUE(fp);
  // In a prologue the function and context are yet to be pushed, and their words hold what an
  // earlier call left.
  if (fp == 0 || fp + v8_layout_of(walk)->frame_function < start) return RUNTIME_GOES_ON;
  return add_v8_frame(walk, fp);
}

// How many words a ScopeInfo takes to describe that many local variables.
INLINE u64 v8_local_words(u64 locals) {
  return locals + (locals <= V8_MAX_INLINE_LOCALS ? locals : 1);
}

// Once a function is compiled, its name is among the optional fields of its ScopeInfo: after the
// locals come its own name, an integer, and the name that the parser inferred.
INLINE u64 v8_function_name(struct runtime_walk* walk, u64 holder) {
  const struct v8_layout* layout = v8_layout_of(walk);
  if (v8_type(walk, holder) != layout->scope_type) return holder;
  const u64 skipped = v8_local_words(v8_field(walk, holder, layout->scope_local_count) >> 32);
  if (!read_object(walk, holder - 1 + layout->scope_locals + 8 * skipped, 24) ||
      v8_is_object(field(walk, 8))) {
    return 0;
  }
  const u64 own = field(walk, 0);
  const bool is_named = v8_is_object(own) && (u32)v8_field(walk, own, layout->string_length) != 0;
  return is_named ? own : field(walk, 16);
}

INLINE void push_v8_string(struct v8_cursor* cursor, u64 string) {
  cursor->strings[cursor->pending++ % MAX_PENDING_STRINGS] = string;
}

// Sends a flat string, or pushes the strings that `string` is made of.
INLINE void expand_v8_string(struct runtime_walk* walk, u64 string) {
  const struct v8_layout* layout = v8_layout_of(walk);
  struct v8_cursor* cursor = v8_cursor_of(walk);
  u16 type = v8_type(walk, string);
  if (type == V8_NO_TYPE && v8_is_object(string)) return fail_description(walk, string);
  if (type & V8_NOT_STRING) return;
  const u32 length = v8_field(walk, string, layout->string_length);
  u64 first = 0;
  if ((type & V8_REPRESENTATION) == V8_SLICED) {
    first = v8_field(walk, string, layout->sliced_offset) >> 32;
    string = v8_field(walk, string, layout->sliced_parent);
    type = v8_type(walk, string);
    if ((type & V8_REPRESENTATION) == V8_THIN) {
      string = v8_field(walk, string, layout->thin_actual);
      type = v8_type(walk, string);
    }
  }
  u64 characters = string - 1 + layout->string_data;
  switch (type & (V8_NOT_STRING | V8_UNCACHED | V8_REPRESENTATION)) {
    case V8_THIN: return push_v8_string(cursor, v8_field(walk, string, layout->thin_actual));
    case V8_CONS:
      if (cursor->pending + 2 > MAX_PENDING_STRINGS) return fail_description(walk, string);
      push_v8_string(cursor, v8_field(walk, string, layout->cons_second));
      return push_v8_string(cursor, v8_field(walk, string, layout->cons_first));
    case V8_EXTERNAL: characters = v8_field(walk, string, layout->external_data); break;
    case V8_SEQUENTIAL: break;
    default: return;
  }
  const u16 width = type & V8_ONE_BYTE ? 1 : 2;
  add_text(walk, characters + first * width, length, MAX_NAME_LENGTH, width);
}

INLINE void v8_next_text(struct runtime_walk* walk) {
  struct v8_cursor* cursor = v8_cursor_of(walk);
  if (cursor->pending != 0) {
    expand_v8_string(walk, cursor->strings[--cursor->pending % MAX_PENDING_STRINGS]);
  } else if (walk->text.width == 0) {
    walk->text.width = 1;
    push_v8_string(cursor, v8_function_name(walk, cursor->name));
  } else if (walk->text.part == TEXT_NAME) {
    walk->text.part = TEXT_FILE;
    push_v8_string(cursor, cursor->file);
  } else {
    walk->text.part = TEXT_END;
  }
}

END_SHARED
// NOLINTEND
