// Steps over .NET's managed frames. On x86-64 small methods have no frame pointer, and one that was
// recompiled in mid-loop has two frames. So the step follows the unwind codes, which the runtime
// keeps for every method in the format of Windows.
#pragma once

#include "dotnet/code.h"
#include "jit.h"
#include "return_search.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

enum { DOTNET_UNSAVED = -(1 << 30), DOTNET_LOST = DOTNET_UNSAVED - 1 };

// `number` is the register's as instructions have it.
INLINE void dotnet_saves(struct dotnet_frame* frame, u64 number, s64 where) {
  enum { RBX = 3, RBP = 5 };
  if (number == RBX) frame->bx_saved = where;
  if (number == RBP) frame->fp_saved = where;
}

INLINE void dotnet_pop(struct dotnet_frame* frame, u64 number) {
  dotnet_saves(frame, number, frame->size);
  frame->size += 8;
}

// Undoes the instruction of the prologue that the next unwind code describes, if the function has
// got `offset` bytes, and so past it. Returns false if there is no code, or an unknown one.
VERIFIED_ONCE int dotnet_undo_instruction(walk_id id, u64 offset, u64 frame_pointer_offset) {
  enum { PUSH, ALLOC_LARGE, ALLOC_SMALL, SET_FP, SAVE, SET_FP_LARGE = 11 };
  struct runtime_walk* walk = walk_of(id);
  if (!walk) return false;
  struct dotnet_frame* frame = &dotnet_cursor_of(walk)->frame;
  if (frame->next >= frame->end) return false;
  const u64 code = dotnet_word(walk, frame->next);
  const u64 operation = code >> 8 & 15, info = code >> 12 & 15;
  if (operation > SAVE && operation != SET_FP_LARGE) return false;
  const bool is_long = operation == SET_FP_LARGE || (operation == ALLOC_LARGE && info != 0);
  const u64 operand = is_long ? (u32)(code >> 16) : (u16)(code >> 16);
  frame->next += is_long ? 6 : operation == ALLOC_LARGE || operation == SAVE ? 4 : 2;
  if ((u8)code > offset) return true;
  if (operation == PUSH) dotnet_pop(frame, info);
  if (operation == ALLOC_SMALL) frame->size += 8 * info + 8;
  if (operation == ALLOC_LARGE) frame->size += is_long ? operand : 8 * operand;
  if (operation == SAVE) dotnet_saves(frame, info, DOTNET_LOST);
  if (operation == SET_FP || operation == SET_FP_LARGE) {
    frame->base = FP_REGISTER;
    frame->size = -16 * (s64)(is_long ? operand : frame_pointer_offset);
  }
  return true;
}

VERIFIED_ONCE int dotnet_undo_prologue(walk_id id, u64 pc) {
  enum { MOST_CODES = 32 };
  struct runtime_walk* walk = walk_of(id);
  if (!walk) return false;
  struct dotnet_cursor* at = dotnet_cursor_of(walk);
  const u64 info = at->section.start + at->function.unwind_info;
  struct {
    u8 version, prologue_size, code_count, frame_register;
  } header;
  if (!dotnet_read(walk, &header, sizeof header, info)) return false;
  at->frame.next = info + sizeof header;
  at->frame.end = at->frame.next + 2 * header.code_count;
  const u64 offset = pc - at->section.start - at->function.start;
  for (int i = 0; i < MOST_CODES; i++) {
    if (!dotnet_undo_instruction(id, offset, header.frame_register >> 4)) break;
  }
  return at->frame.next == at->frame.end;
}

// Runs the next instruction, if it is a pop. Only epilogues have those.
VERIFIED_ONCE int dotnet_run_pop(walk_id id) {
  enum { POP = 0x58, HIGH_REGISTER = 0x41 };
  struct runtime_walk* walk = walk_of(id);
  if (!walk) return false;
  struct dotnet_frame* frame = &dotnet_cursor_of(walk)->frame;
  const u64 code = dotnet_word(walk, frame->next);
  const bool is_high = (u8)code == HIGH_REGISTER;
  const u8 opcode = is_high ? code >> 8 : code;
  if ((opcode & 0xf8) != POP) return false;
  dotnet_pop(frame, (opcode & 7) + 8 * is_high);
  frame->next += 1 + is_high;
  return true;
}

// Runs the rest of an epilogue that has begun. Returns false if `pc` is not in one.
VERIFIED_ONCE int dotnet_finish_epilogue(walk_id id, u64 pc) {
  enum { MOST_POPS = 8, RET = 0xc3, JUMP = 0xe9 };
  struct runtime_walk* walk = walk_of(id);
  if (!walk) return false;
  struct dotnet_cursor* at = dotnet_cursor_of(walk);
  at->frame.next = pc;
  for (int i = 0; i < MOST_POPS && dotnet_run_pop(id); i++) {
  }
  if (at->frame.next != pc) return true;
  // A tail call is a jump to the start of a function, or one through a pointer with a wide prefix.
  const u64 code = dotnet_word(walk, pc);
  if ((u8)code != JUMP)
    return (u8)code == RET || (u16)code == 0x25ff || (code & 0x38fff8) == 0x20ff48;
  const u64 target = pc + 5 + (s32)(code >> 8) - at->section.start;
  return target <= at->function.start || target >= at->function.end;
}

INLINE s8 dotnet_words_from_return(const struct dotnet_frame* frame, s64 saved) {
  if (saved == DOTNET_UNSAVED) return REGISTER_UNCHANGED;
  const s64 words = (saved - frame->size) >> 3;
  return words > REGISTER_LOST ? (s8)words : (s8)REGISTER_LOST;
}

// A stub has no frame, but may have pushed a few arguments.
VERIFIED_ONCE u64 dotnet_find_stubs_return_slot(walk_id id, u64 sp) {
  enum { MOST_PUSHES = 3 };
  struct runtime_walk* walk = walk_of(id);
  struct stack_reader* reader = reader_of(id);
  for (u64 i = 0; walk && reader && i <= MOST_PUSHES; i++) {
    u64 word;
    if (read_stack(reader, sp + 8 * i, &word) && follows_call(walk, word)) return sp + 8 * i;
  }
  return 0;
}

INLINE enum walk_outcome dotnet_unwind(struct runtime_walk* walk, struct unwind_state* frame,
                                       struct stack_reader* reader) {
  if (!UNSPOOL_X86) return jit_unwind(walk, frame, reader);
  if (walk->runtime.kind == 0) return WALK_HANDED_OFF;
  const walk_id id = id_of(walk);
  const struct registers* registers = &frame->registers;
  struct dotnet_cursor* at = dotnet_cursor_of(walk);
  if (!dotnet_find_function(walk, lookup_address(registers))) {
    if (at->has_failed_read) return WALK_HANDED_OFF;
    const u64 sp = registers->value[SP_REGISTER];
    const u64 slot = registers->interrupted ? dotnet_find_stubs_return_slot(id, sp) : 0;
    if (slot == 0) return jit_unwind(walk, frame, reader);
    return step_to_return_slot(frame, reader, slot, REGISTER_UNCHANGED, REGISTER_UNCHANGED);
  }

  const struct dotnet_frame start = {0, DOTNET_UNSAVED, DOTNET_UNSAVED, SP_REGISTER, 0, 0};
  at->frame = start;
  const u64 pc = registers->value[PC_REGISTER];
  const bool is_leaving = registers->interrupted && dotnet_finish_epilogue(id, pc);
  if (!is_leaving && !dotnet_undo_prologue(id, pc)) return WALK_HANDED_OFF;
  if (at->has_failed_read || at->frame.size >= MAX_CFA_OFFSET - 8) return WALK_HANDED_OFF;
  const struct rule rule = {(s32)at->frame.size + 8,
                            RULE_STACK,
                            (u32)at->frame.base,
                            -1,
                            dotnet_words_from_return(&at->frame, at->frame.fp_saved),
                            dotnet_words_from_return(&at->frame, at->frame.bx_saved)};
  if (!(at->section.flags & DOTNET_COLLECTIBLE)) keep_rule(walk, rule);
  return step(frame, reader, rule);
}

END_SHARED
// NOLINTEND
