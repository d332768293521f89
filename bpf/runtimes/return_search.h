// Finds where generated code returns to, for JITs that keep no frame pointer and publish no rules.
// It relies on their interpreter calling that code through a pointer. This is for x86-64 alone.
#pragma once

#include "walker.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// The addresses of a runtime's own machine code in its file.
struct code_range {
  u32 start;
  u32 size;
};

// Whether eight bytes of code end in a call through a pointer.
INLINE bool ends_in_indirect_call(u64 before) {
  // Such a call is 0xff, then a byte that says how long its operand is, and then that operand.
  const u16 shortest = before >> 48, short_offset = before >> 40, long_offset = before >> 16;
  return (shortest & 0x38ff) == 0x10ff || (short_offset & 0xf8ff) == 0x50ff ||
         (u16)(before >> 32) == 0x54ff || long_offset == 0x15ff || (long_offset & 0xf8ff) == 0x90ff;
}

// Whether the code before `address` ends in a call of any kind. Data can look like that too: a
// pointer does if its fourth byte is 0xe8.
INLINE bool follows_call(struct runtime_walk* walk, u64 address) {
  const u64 before = read_word(walk, address - 8);
  return ((u8)(before >> 24) == 0xe8 || ends_in_indirect_call(before)) &&
         may_be_code(walk, address - 1);
}

// Whether the word at `slot` is an address in that code, and a call through a pointer ends there.
VERIFIED_ONCE int holds_return_address(walk_id id, u64 slot, u64 code_start, u64 code_size) {
  struct runtime_walk* walk = walk_of(id);
  struct stack_reader* reader = reader_of(id);
  u64 address;
  if (!walk || !reader || !read_stack(reader, slot, &address) ||
      address - code_start >= code_size) {
    return false;
  }
  return ends_in_indirect_call(read_word(walk, address - 8));
}

// Steps to the return address in `slot`. The code pushes the frame pointer and rbx that many words
// from there, so each is still in its register if the stack does not reach that far.
INLINE enum walk_outcome step_to_return_slot(struct unwind_state* frame,
                                             struct stack_reader* reader, u64 slot, s8 fp_words,
                                             s8 bx_words) {
  const u64 sp = frame->registers.value[SP_REGISTER];
  const s8 fp = slot + 8 * fp_words >= sp ? fp_words : (s8)REGISTER_UNCHANGED;
  const s8 bx = slot + 8 * bx_words >= sp ? bx_words : (s8)REGISTER_UNCHANGED;
  const struct rule rule = {(s32)(slot + 8 - sp), RULE_STACK, SP_REGISTER, -1, fp, bx};
  return step(frame, reader, rule);
}

enum { MOST_SEARCHED_SLOTS = 48 };

// Returns the first slot of the stack from `first` to `last` that holds such an address, or zero.
VERIFIED_ONCE u64 find_return_slot(walk_id id, u64 first, u64 last, u64 code_start, u64 code_size) {
  for (u64 i = 0; i < MOST_SEARCHED_SLOTS && first + 8 * i <= last; i++) {
    if (holds_return_address(id, first + 8 * i, code_start, code_size)) return first + 8 * i;
  }
  return 0;
}

END_SHARED
// NOLINTEND
