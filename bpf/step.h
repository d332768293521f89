// One step of the walk: from a frame's registers and its rule to its caller's registers.
#pragma once

#include "stack_reader.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

// The registers as they are in the frame that the walk has reached.
struct unwind_state {
  struct registers registers;
  // A bit for each register that holds the address of its value instead. Few frames need the frame
  // pointer or rbx, so reading them waits until a frame does.
  u64 deferred;
};

// A caller is looked up by the byte before its return address, because the return address itself
// may be the first byte of the next function, or of another line.
INLINE u64 lookup_address(const struct registers* registers) {
  return registers->value[PC_REGISTER] - 1 + registers->interrupted;
}

INLINE struct rule frame_pointer_rule(void) {
  // On arm64 the frame record need not be at the top of its frame: the CFA is then too low.
  struct rule rule = {16, RULE_STACK, FP_REGISTER, -1, -1, REGISTER_LOST};
  return rule;
}

INLINE bool read_register(struct unwind_state* frame, struct stack_reader* reader, u64 number,
                          u64* value) {
  if (number >= REGISTER_COUNT || !(frame->registers.known & REGISTER_BIT(number))) return false;
  *value = frame->registers.value[number];
  return !(frame->deferred & REGISTER_BIT(number)) || read_stack(reader, *value, value);
}

INLINE void defer_register(struct unwind_state* frame, int number, u64 address) {
  frame->registers.value[number] = address;
  frame->registers.known |= REGISTER_BIT(number);
  frame->deferred |= REGISTER_BIT(number);
}

INLINE void restore_register(struct unwind_state* frame, int number, u64 ra_address, s64 words) {
  if (words == REGISTER_LOST) {
    frame->registers.known &= ~REGISTER_BIT(number);
  } else if (words != REGISTER_UNCHANGED) {
    defer_register(frame, number, ra_address + 8 * words);
  }
}

INLINE void restore_saved_registers(struct unwind_state* frame, u64 ra_address, struct rule rule) {
  restore_register(frame, FP_REGISTER, ra_address, rule.fp);
  if (UNSPOOL_X86) restore_register(frame, X86_BX, ra_address, rule.bx);
}

// Forgets the registers that rules do not follow from frame to frame.
INLINE void enter_caller(struct registers* registers, u64 sp, u64 pc) {
  registers->known &= REGISTER_BIT(PC_REGISTER) | REGISTER_BIT(SP_REGISTER) |
                      REGISTER_BIT(FP_REGISTER) | (UNSPOOL_X86 ? REGISTER_BIT(X86_BX) : 0);
  registers->value[SP_REGISTER] = sp;
  registers->value[PC_REGISTER] = pc;
  registers->interrupted = 0;
}

// Returns WALK_GOES_ON, WALK_COMPLETE or, leaving the frame as it was, WALK_HANDED_OFF.
INLINE enum walk_outcome step(struct unwind_state* frame, struct stack_reader* reader,
                              struct rule rule) {
  struct registers* registers = &frame->registers;
  const u64 sp = registers->value[SP_REGISTER];
  if (rule.kind == RULE_END) return WALK_COMPLETE;
  if (rule.kind == RULE_SIGNAL) {
    if (!read_signal_context(reader, sp + SIGNAL_CONTEXT_OFFSET, registers)) return WALK_HANDED_OFF;
    registers->known = ALL_REGISTERS;
    registers->interrupted = 1;
    frame->deferred = 0;
    return WALK_GOES_ON;
  }

  u64 base = sp;
  if (rule.kind == RULE_NONE || rule.kind == RULE_GOROUTINE ||
      (rule.base != SP_REGISTER && !read_register(frame, reader, rule.base, &base))) {
    return WALK_HANDED_OFF;
  }
  u64 cfa = base + rule.cfa_offset;
  s64 ra_words = -1;
  if (rule.kind == RULE_STACK || rule.kind == RULE_SWITCH) {
    ra_words = rule.ra;
  } else if (rule.kind == RULE_PLT) {
    if ((s64)(registers->value[PC_REGISTER] & 15) >= rule.ra) cfa += 8;
  } else if (rule.kind != RULE_REGISTER) {
    if (!read_stack(reader, cfa, &cfa)) return WALK_HANDED_OFF;
    cfa += rule.ra;
  }

  const u64 ra_address = cfa + 8 * ra_words;
  u64 return_address = 0;
  if (rule.kind == RULE_REGISTER) {
    u64 number = (u16)rule.ra;
    OPAQUE(number);
    if (!read_register(frame, reader, number, &return_address)) return WALK_HANDED_OFF;
  } else if (!read_stack(reader, ra_address, &return_address)) {
    return WALK_HANDED_OFF;
  }
  // Some threads end in a return address of zero, but so may garbage. User space can tell which.
  if (return_address == 0) return WALK_HANDED_OFF;
  // Only a frame that keeps its return address in a register can take no room.
  if (rule.kind == RULE_STACK && rule.base == SP_REGISTER && cfa <= sp) return WALK_HANDED_OFF;

  restore_saved_registers(frame, ra_address, rule);
  if (rule.kind == RULE_REALIGN) defer_register(frame, FP_REGISTER, base);
  enter_caller(registers, cfa, without_signature(return_address));
  return WALK_GOES_ON;
}

END_SHARED
// NOLINTEND
