// One step of the walk: from a frame's registers and its rule to its caller's registers.
// The tests compile this for the host too, so it reaches memory only through read_stack().
#pragma once

#include "abi.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.

#define STEP_FUNCTION static inline __attribute__((always_inline))

struct frame {
  struct registers registers;
  // These registers hold the address of their value instead. Few frames need the frame pointer or
  // rbx, so reading them waits until one does.
  u64 deferred;
};

// Defined by whoever includes this.
struct stack_reader;
STEP_FUNCTION bool read_stack(struct stack_reader* reader, u64 address, u64* word);
STEP_FUNCTION bool read_signal_context(struct stack_reader* reader, u64 address,
                                       struct registers* registers);

// A return address may be the first byte of the next function, or of another line.
STEP_FUNCTION u64 lookup_address(const struct registers* registers) {
  return registers->value[PC_REGISTER] - 1 + registers->interrupted;
}

STEP_FUNCTION struct rule frame_pointer_rule(void) {
  // On arm64 the frame record need not be at the top of its frame: the CFA is then too low.
  struct rule rule = {16, RULE_STACK, FP_REGISTER, -1, -1, SLOT_LOST};
  return rule;
}

STEP_FUNCTION bool read_register(struct frame* frame, struct stack_reader* reader, u64 number,
                                 u64* value) {
  if (number >= REGISTER_COUNT || !(frame->registers.known & REGISTER_BIT(number))) return false;
  *value = frame->registers.value[number];
  return !(frame->deferred & REGISTER_BIT(number)) || read_stack(reader, *value, value);
}

STEP_FUNCTION void defer_register(struct frame* frame, int number, u64 address) {
  frame->registers.value[number] = address;
  frame->registers.known |= REGISTER_BIT(number);
  frame->deferred |= REGISTER_BIT(number);
}

STEP_FUNCTION void restore_register(struct frame* frame, int number, u64 ra_slot, s64 slot) {
  if (slot == SLOT_LOST) {
    frame->registers.known &= ~REGISTER_BIT(number);
  } else if (slot != SLOT_UNCHANGED) {
    defer_register(frame, number, ra_slot + 8 * slot);
  }
}

// Returns WALK_GOES_ON, WALK_COMPLETE or, leaving the frame as it was, WALK_HANDED_OFF.
STEP_FUNCTION enum walk_outcome step(struct frame* frame, struct stack_reader* reader,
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

  const u64 ra_slot = cfa + 8 * ra_words;
  u64 return_address = 0;
  if (rule.kind == RULE_REGISTER) {
    if (!read_register(frame, reader, rule.ra, &return_address)) return WALK_HANDED_OFF;
  } else if (!read_stack(reader, ra_slot, &return_address)) {
    return WALK_HANDED_OFF;
  }
  // Some threads' roots have this, but so may garbage: user space can tell which.
  if (return_address == 0) return WALK_HANDED_OFF;
  // Only a frame that keeps its return address in a register can take no room.
  if (rule.kind == RULE_STACK && rule.base == SP_REGISTER && cfa <= sp) return WALK_HANDED_OFF;

  registers->known &= REGISTER_BIT(PC_REGISTER) | REGISTER_BIT(SP_REGISTER) |
                      REGISTER_BIT(FP_REGISTER) | (UNSPOOL_X86 ? REGISTER_BIT(X86_BX) : 0);
  restore_register(frame, FP_REGISTER, ra_slot, rule.fp);
  if (UNSPOOL_X86) restore_register(frame, X86_BX, ra_slot, rule.bx);
  if (rule.kind == RULE_REALIGN) defer_register(frame, FP_REGISTER, base);
  registers->value[SP_REGISTER] = cfa;
  registers->value[PC_REGISTER] = without_signature(return_address);
  registers->interrupted = 0;
  return WALK_GOES_ON;
}

// NOLINTEND
