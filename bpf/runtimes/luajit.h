// Lists the Lua functions of the coroutines that the current thread is running, and steps over
// LuaJIT's interpreter and traces. This is for x86-64 alone.
#pragma once

#include "luajit/c_frames.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

RUNTIME_DATA luajit_cursor {
  u64 native_frame;  // The next to be searched for a C frame.
  u64 searched_to;   // An address on the machine's stack.
  u64 searches;
  u64 coroutine, stack;  // `coroutine` is zero while we search for the next.
  u64 c_frame;           // The one that is running the next Lua frame.
  u64 base, pc;   // Of that frame. Only the low half of `pc` counts, and zero is for unknown.
  u64 prototype;  // Of the function last added.
};
DEFINE_CURSOR(luajit)

// These are offsets in a function and in its prototype, which its bytecode follows.
enum { LUA_FUNCTION_KIND = 10, LUA_FUNCTION_BYTECODE = 32 };
enum {
  LUA_BYTECODE_COUNT = 12,
  LUA_CONSTANTS = 32,
  LUA_PROTOTYPE_SIZE = 56,
  LUA_CHUNK_NAME = 64,
  LUA_FIRST_LINE = 72,
  LUA_LINE_COUNT = 76,
  LUA_LINES = 80,
  LUA_UPVALUE_NAMES = 88,
  LUA_VARIABLE_NAMES = 96,
  LUA_BYTECODE = 104,
  LUA_STRING_HASH = 16,
  LUA_STRING_BYTES = 24,
};

// Below each frame's base are its function and a link. A link's low bits say what made the frame.
// If that was a Lua call, the link is where it returns to, and otherwise it is the frame's size.
enum { LUA_BY_C = 1, LUA_BY_METAMETHOD = 2, LUA_BY_VARIABLE_ARGUMENTS = 3, LUA_BY_PROTECTED_C = 5 };

// A position is twice the index of the next bytecode, or zero if that is not known, plus this.
enum { LUA_CALLED_BY_BYTECODE = 1 };

// The interpreter keeps the base in rdx and the pc in rbx. When it calls C it either stores the
// base or leaves it in rbp, which the unwind hook notes. A trace's base is in the global state,
// after the running coroutine's address.
INLINE void find_innermost_lua_frame(struct runtime_walk* walk, u64 stack_size) {
  enum { GLOBALS_SEARCHED_FROM = 320, DEEPEST_HELPER = 8 };
  struct luajit_cursor* cursor = luajit_cursor_of(walk);
  read_object(walk, field(walk, LUA_GLOBALS) + GLOBALS_SEARCHED_FROM, 8 * (LUA_SEARCHED_WORDS + 1));
  u64 of_trace = 0;
  for (int i = 0; i < LUA_SEARCHED_WORDS; i++) {
    // This has no branch, each of which the verifier would follow.
    u64 differs = walk->object[i] ^ cursor->coroutine;
    differs = (s64)(differs | -differs) >> 63;
    OPAQUE(differs);
    of_trace |= walk->object[i + 1] & ~differs;
  }
  if (of_trace - cursor->stack < stack_size) {
    cursor->base = of_trace;
    cursor->pc = 0;
  } else if (cursor->c_frame - walk->stack_pointer <= DEEPEST_HELPER) {
    const u64 held = sampled_register(walk, X86_DX);
    cursor->base = held - cursor->stack < stack_size ? held : 0;
    cursor->pc = sampled_register(walk, X86_BX);
  } else if (walk->record.notes != 0) {
    const struct runtime_frame* note = &walk->frames[0];
    if (note->function - cursor->stack < stack_size) cursor->base = note->function;
    cursor->pc = (u32)note->position;
  }
}

// Starts on a coroutine if its innermost C frame is at `address`.
VERIFIED_ONCE int try_lua_coroutine(walk_id id, u64 address, u64 coroutine) {
  struct runtime_walk* walk = walk_of(id);
  if (!walk || !may_be_lua_object(coroutine) || !read_object(walk, coroutine, LUA_C_FRAME + 8) ||
      (u8)field(walk, LUA_TYPE) != LUA_COROUTINE_TYPE ||
      (field(walk, LUA_C_FRAME) & ~3ULL) != address) {
    return false;
  }
  struct luajit_cursor* cursor = luajit_cursor_of(walk);
  const bool is_innermost = cursor->c_frame == 0;
  cursor->coroutine = coroutine;
  cursor->c_frame = address;
  cursor->stack = field(walk, LUA_STACK);
  cursor->base = field(walk, LUA_BASE);
  cursor->pc = read_word(walk, address + LUA_C_PC);
  if (is_innermost) find_innermost_lua_frame(walk, field(walk, LUA_STACK_END) - cursor->stack);
  return true;
}

// Judges the words that have just been read from `address`, at that offset in the object. A C frame
// ends in a return address, and its coroutine's next one, if there is one, is further up the stack.
INLINE bool may_be_lua_c_frame(const struct runtime_walk* walk, u64 address, u8 offset) {
  const u64 outer = field(walk, offset + LUA_C_OUTER) & ~3ULL;
  return may_be_lua_object(field(walk, offset + LUA_C_COROUTINE)) &&
         (outer == 0 || (outer - address) >> 32 == 0) &&
         may_be_user_address(field(walk, offset + LUA_C_FRAME_SIZE - 8));
}

// Searches the next part of the stack, and returns false at its top. A read that fails is a page
// fault, which takes microseconds, so only words that fit a C frame are followed.
VERIFIED_ONCE int search_stack_for_lua_coroutine(walk_id id) {
  enum { ALIGNMENT = 16, SEARCHED_SIZE = 176 };
  struct runtime_walk* walk = walk_of(id);
  if (!walk) return false;
  struct luajit_cursor* cursor = luajit_cursor_of(walk);
  // What resumed a coroutine is beyond all of that one's C frames, however deep they go.
  if (cursor->searched_to < cursor->c_frame) cursor->searched_to = cursor->c_frame;
  const u64 start = (cursor->searched_to + ALIGNMENT - 1) & -(u64)ALIGNMENT;
  if (!read_object(walk, start, SEARCHED_SIZE - ALIGNMENT + LUA_C_FRAME_SIZE)) return false;
  u8 offset = 0;
  while (offset < SEARCHED_SIZE && !may_be_lua_c_frame(walk, start + offset, offset))
    offset += ALIGNMENT;
  cursor->searched_to = start + offset;
  if (offset == SEARCHED_SIZE) return true;
  cursor->searched_to += ALIGNMENT;
  try_lua_coroutine(id, start + offset, field(walk, offset + LUA_C_COROUTINE));
  return true;
}

// A C frame is the top of a native frame. Where the native walk was handed off, it may be anywhere.
INLINE enum runtime_outcome find_lua_coroutine(struct runtime_walk* walk) {
  enum { MOST_SEARCHES = 128 };
  struct luajit_cursor* cursor = luajit_cursor_of(walk);
  if (cursor->native_frame >= walk->native_frames) {
    const bool goes_on = walk->is_handed_off && cursor->searches++ < MOST_SEARCHES &&
                         search_stack_for_lua_coroutine(id_of(walk));
    return goes_on ? RUNTIME_GOES_ON : RUNTIME_COMPLETE;
  }
  const u32 end = walk->ends[cursor->native_frame++ % MAX_USER_FRAMES];
  cursor->searched_to = walk->stack_pointer + (s32)(end - (u32)walk->stack_pointer);
  const u64 address = cursor->searched_to - LUA_C_FRAME_SIZE;
  if (read_object(walk, address, LUA_C_FRAME_SIZE) && may_be_lua_c_frame(walk, address, 0))
    try_lua_coroutine(id_of(walk), address, field(walk, LUA_C_COROUTINE));
  return RUNTIME_GOES_ON;
}

// Says that the C frame is running the frames so far. LuaJIT's own protected calls make C frames
// that have no Lua frame, and mark them with a negative count of results.
INLINE void leave_lua_c_frame(struct runtime_walk* walk) {
  enum { MOST_PROTECTED_CALLS = 3 };
  struct luajit_cursor* cursor = luajit_cursor_of(walk);
  for (int i = 0;
       i < MOST_PROTECTED_CALLS && (s32)read_word(walk, cursor->c_frame + LUA_C_RESULTS) < 0; i++) {
    cursor->c_frame = read_lua_c_frame(walk, cursor->c_frame + LUA_C_OUTER);
  }
  anchor_frames(walk, (u32)cursor->c_frame | ANCHOR_ADDRESS);
  const u64 outer = read_lua_c_frame(walk, cursor->c_frame + LUA_C_OUTER);
  if (outer != 0) cursor->c_frame = outer;
}

INLINE enum runtime_outcome add_lua_function(struct runtime_walk* walk, u64 bytecode,
                                             bool is_called_by_bytecode) {
  struct luajit_cursor* cursor = luajit_cursor_of(walk);
  const u64 prototype = walk->detail = cursor->prototype = bytecode - LUA_BYTECODE;
  if (!read_object(walk, prototype, LUA_BYTECODE)) return RUNTIME_TORN;
  u64 index = (u32)(cursor->pc - bytecode) / 4;
  if (index > (u32)field(walk, LUA_BYTECODE_COUNT)) {
    // Only the innermost frame's pc may be another function's.
    if (cursor->pc != 0 && walk->frame_count != walk->list_start) return RUNTIME_TORN;
    index = 0;
  }
  u64 identity =
      mix(mix(prototype << 16, field(walk, LUA_FIRST_LINE)), (u32)field(walk, LUA_PROTOTYPE_SIZE));
  identity = mix(identity, read_word(walk, field(walk, LUA_CHUNK_NAME) + LUA_STRING_HASH));
  return add_frame(walk, identity, 2 * index + is_called_by_bytecode);
}

INLINE enum runtime_outcome next_lua_frame(struct runtime_walk* walk) {
  enum { CALLBACK = 1, CONTINUATION = 0, CONTINUATION_PC = 8, FUNCTION = 16, LINK = 24 };
  struct luajit_cursor* cursor = luajit_cursor_of(walk);
  if (cursor->base <= cursor->stack + 16) {
    anchor_frames(walk, (u32)cursor->c_frame | ANCHOR_ADDRESS);
    cursor->coroutine = 0;
    return cursor->base != 0 ? RUNTIME_GOES_ON : RUNTIME_TORN;
  }
  if (!read_object(walk, cursor->base - 32, 32)) return RUNTIME_TORN;
  const u64 link = field(walk, LINK);
  const u64 maker = link % 4 != 0 ? link % 8 : 0;
  const bool is_callback = maker == LUA_BY_METAMETHOD && field(walk, CONTINUATION) == CALLBACK;
  u64 return_pc = maker == 0 ? link : 0;
  if (maker == LUA_BY_METAMETHOD && !is_callback) return_pc = field(walk, CONTINUATION_PC);

  // A value has its type in its high bits. Functions that are built in have no bytecode to show.
  read_object(walk, field(walk, FUNCTION) << 17 >> 17, LUA_FUNCTION_BYTECODE + 8);
  const u8 type = field(walk, LUA_TYPE);
  if (type != LUA_FUNCTION_TYPE && type != LUA_COROUTINE_TYPE) return RUNTIME_TORN;
  if (maker == LUA_BY_VARIABLE_ARGUMENTS) {
    // The function has moved up past its arguments. The frame that it left has its real link.
    cursor->base -= link & ~7ULL;
    return RUNTIME_GOES_ON;
  }
  if (type == LUA_FUNCTION_TYPE && (u8)field(walk, LUA_FUNCTION_KIND) == 0) {
    const enum runtime_outcome outcome =
        add_lua_function(walk, field(walk, LUA_FUNCTION_BYTECODE), maker == 0);
    if (outcome != RUNTIME_GOES_ON) return outcome;
  }
  if (maker == LUA_BY_C || maker == LUA_BY_PROTECTED_C || is_callback) leave_lua_c_frame(walk);
  // The second byte of a call says how far up its caller's frame the callee is.
  cursor->base -= maker == 0 ? 16 + 8 * (u64)(u8)(read_word(walk, link - 8) >> 40) : link & ~7ULL;
  cursor->pc = return_pc;
  return RUNTIME_GOES_ON;
}

INLINE enum runtime_outcome luajit_next_frame(struct runtime_walk* walk) {
  struct luajit_cursor* cursor = luajit_cursor_of(walk);
  if (!UNSPOOL_X86) return RUNTIME_COMPLETE;
  if (walk->steps == 0) *cursor = (struct luajit_cursor){.searched_to = walk->stack_pointer};
  return cursor->coroutine != 0 ? next_lua_frame(walk) : find_lua_coroutine(walk);
}

// A prototype is one block, with its bytecode, its lines and its variables' names.
INLINE void luajit_next_text(struct runtime_walk* walk) {
  const u64 prototype = luajit_cursor_of(walk)->prototype;
  if (walk->text.width == 0) {
    add_c_string(walk, TEXT_FILE, read_word(walk, prototype + LUA_CHUNK_NAME) + LUA_STRING_BYTES);
  } else if (walk->text.part == TEXT_FILE) {
    add_bytes(walk, TEXT_LINES, prototype, (u32)read_word(walk, prototype + LUA_PROTOTYPE_SIZE),
              4 * MAX_LINE_TABLE_SIZE);
  } else {
    walk->text.part = TEXT_END;
  }
}

END_SHARED
// NOLINTEND
