// Each entry to LuaJIT's interpreter makes one frame on the machine's stack, which LuaJIT calls a C
// frame. Compiled traces run in that frame too, and go below it as they need.
#pragma once

#include "../return_search.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// Every build that we know is laid out alike, so this says only where its own code is.
RUNTIME_DATA luajit_layout { struct code_range code; };
DEFINE_LAYOUT(luajit)

// These offsets are in a C frame on x86-64, and in a coroutine, for builds with 64-bit references.
enum {
  LUA_C_RESULTS = 8,
  LUA_C_COROUTINE = 16,
  LUA_C_PC = 24,
  LUA_C_OUTER = 32,
  LUA_C_FRAME_SIZE = 80
};
enum {
  LUA_TYPE = 9,
  LUA_GLOBALS = 16,
  LUA_BASE = 32,
  LUA_STACK_END = 48,
  LUA_STACK = 56,
  LUA_C_FRAME = 80
};
enum { LUA_COROUTINE_TYPE = 6, LUA_FUNCTION_TYPE = 8 };

enum { LUA_SEARCHED_WORDS = 16 };

INLINE bool may_be_user_address(u64 word) { return word >> 47 == 0 && word >> 16 != 0; }
INLINE bool may_be_lua_object(u64 word) { return word % 8 == 0 && may_be_user_address(word); }

// A pointer to a C frame has flags in its low bits.
INLINE u64 read_lua_c_frame(struct runtime_walk* walk, u64 pointer) {
  return read_word(walk, pointer) & ~3ULL;
}

// Whether the words at `address` look like a C frame: they name a coroutine, and have a return
// address. If so, this returns the coroutine, and else zero.
VERIFIED_ONCE u64 coroutine_of_lua_c_frame(walk_id id, u64 address) {
  struct runtime_walk* walk = walk_of(id);
  struct stack_reader* reader = reader_of(id);
  u64 coroutine = 0, return_address = 0;
  u8 type;
  const bool is_c_frame =
      walk && reader && read_stack(reader, address + LUA_C_COROUTINE, &coroutine) &&
      may_be_lua_object(coroutine) && read_target(walk, &type, sizeof type, coroutine + LUA_TYPE) &&
      type == LUA_COROUTINE_TYPE &&
      read_stack(reader, address + LUA_C_FRAME_SIZE - 8, &return_address) &&
      follows_call(walk, return_address);
  return is_c_frame ? coroutine : 0;
}

// Returns the first C frame in the next few words of the stack, or zero. A coroutine knows its
// innermost C frame, and whatever is below that only looks like one.
VERIFIED_ONCE u64 search_for_lua_c_frame(walk_id id, u64 from) {
  struct runtime_walk* walk = walk_of(id);
  for (u64 i = 0; walk && i < LUA_SEARCHED_WORDS; i++) {
    const u64 address = from + 8 * i;
    const u64 coroutine = coroutine_of_lua_c_frame(id, address);
    if (coroutine == 0) continue;
    if (!is_memory_as_sampled() || address >= read_lua_c_frame(walk, coroutine + LUA_C_FRAME))
      return address;
  }
  return 0;
}

INLINE bool is_in_lua_interpreter(const struct runtime_walk* walk,
                                  const struct unwind_state* frame) {
  const struct code_range code = luajit_layout_of(walk)->code;
  return frame->registers.value[PC_REGISTER] - walk->runtime.bias - code.start < code.size;
}

// The interpreter pushes four registers as it is entered, and pops them as it returns. If `code`
// starts with one of those instructions, this returns how many are on the stack, and else -1.
INLINE s64 lua_pushed_registers(u32 code) {
  if ((u16)code == 0x5355 || (u8)code == 0xc3) return 0;
  if (code == 0x41574153 || (u16)code == 0xc35d) return 1;
  if (code == 0x56415741 || code << 8 == 0xc35d5b00) return 2;
  if (code == 0x83485641 || code == 0x5d5b5f41) return 3;
  return code == 0x28ec8348 || code == 0x5f415e41 ? 4 : -1;
}

// For a sample in the interpreter, this returns the slot of its return address if its C frame is
// only partly made, and else zero. `found` is the first whole C frame.
INLINE u64 half_made_lua_return_slot(struct runtime_walk* walk, const struct unwind_state* frame,
                                     struct stack_reader* reader, u64 found) {
  const u64 pc = frame->registers.value[PC_REGISTER];
  const u64 sp = frame->registers.value[SP_REGISTER];
  if (!frame->registers.interrupted || !is_in_lua_interpreter(walk, frame)) return 0;
  const s64 pushed = lua_pushed_registers(read_word(walk, pc));
  if (pushed >= 0) return sp + 8 * pushed;
  const u64 slot = sp + LUA_C_FRAME_SIZE - 8;
  u64 address = 0;
  return found - 1 >= slot && read_stack(reader, slot, &address) && follows_call(walk, address)
             ? slot
             : 0;
}

// Steps from the interpreter or a trace to whatever entered the interpreter.
INLINE enum walk_outcome luajit_unwind(struct runtime_walk* walk, struct unwind_state* frame,
                                       struct stack_reader* reader) {
  enum { MOST_SEARCHES = 24, SAVED_FP = -1, SAVED_BX = -2 };
  if (!UNSPOOL_X86) return WALK_HANDED_OFF;
  const u64 sp = frame->registers.value[SP_REGISTER];
  // The interpreter makes its calls straight from its C frame. A search could pass over that one,
  // since a coroutine forgets its C frames while an error is still being thrown through them.
  const bool has_called = !frame->registers.interrupted && is_in_lua_interpreter(walk, frame);
  u64 c_frame = has_called && coroutine_of_lua_c_frame(id_of(walk), sp) != 0 ? sp : 0;
  for (u64 i = 0; i < MOST_SEARCHES && c_frame == 0; i++)
    c_frame = search_for_lua_c_frame(id_of(walk), sp + 8 * LUA_SEARCHED_WORDS * i);
  u64 slot = half_made_lua_return_slot(walk, frame, reader, c_frame);
  if (slot == 0 && c_frame == 0) return WALK_HANDED_OFF;
  if (slot == 0) slot = c_frame + LUA_C_FRAME_SIZE - 8;
  u64 base = 0, pc = 0;
  if (walk->frame_count == 0 && c_frame == sp && read_register(frame, reader, FP_REGISTER, &base) &&
      read_register(frame, reader, X86_BX, &pc)) {
    note_frame(walk, base, (s32)pc);
  }
  return step_to_return_slot(frame, reader, slot, SAVED_FP, SAVED_BX);
}

END_SHARED
// NOLINTEND
