// The walk's short cut. Most frames are plain: their rule is in the cache, it counts from the stack
// pointer or the frame pointer, and the words that it needs are in the reader's window. A run of
// those is stepped over here with no call at all, since on a CPU that guards its returns against
// speculation a call costs more than a step. The result is the same as that of step().
#pragma once

#include "runtimes/hooks.h"
#include "views.h"

enum { PLAIN_FRAMES_PER_CALL = 32 };

// Finds the value of the register that a rule counts from. Returns false if the rule is not plain.
INLINE bool find_plain_base(const struct slot* slot, struct rule rule, u64 sp, u64* base) {
  if (rule.kind != RULE_STACK) return false;
  *base = sp;
  if (rule.base == SP_REGISTER) return true;
  const struct unwind_state* frame = &slot->frame;
  if (rule.base != FP_REGISTER || !(frame->registers.known & REGISTER_BIT(FP_REGISTER))) {
    return false;
  }
  *base = frame->registers.value[FP_REGISTER];
  return !(frame->deferred & REGISTER_BIT(FP_REGISTER)) || peek_stack(&slot->reader, *base, base);
}

// Stops at the first frame that is not plain, and leaves that to walk_by_rule.
VERIFIED_ONCE int walk_plain_frames(u32 slot_id) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot || slot->hijacked.count != 0) return 0;
  const struct rule_cache* cache = rule_cache_of(slot->record.header.cpu);
  u64 known_frames = slot->record.user_frames;
  u64 kernel_frames = slot->record.kernel_frames;
  OPAQUE(known_frames);
  OPAQUE(kernel_frames);
  if (!cache || known_frames > MAX_USER_FRAMES - PLAIN_FRAMES_PER_CALL ||
      kernel_frames > MAX_KERNEL_FRAMES) {
    return 0;
  }
  u64* const frames = &slot->frames[kernel_frames + known_frames];
  u32* const ends = &slot->runtime.ends[known_frames];
  struct registers* registers = &slot->frame.registers;
  const u64 seed = cache_key(&slot->view, 0);
  u64 address = lookup_address(registers);
  u64 sp = registers->value[SP_REGISTER];
  u64 count = 0;
  NOT_UNROLLED
  for (; count < PLAIN_FRAMES_PER_CALL; count++) {
    union rule_bits found;
    u64 base, return_address;
    if (!find_cached_rule(cache, address ^ seed, &found) ||
        !find_plain_base(slot, found.rule, sp, &base)) {
      break;
    }
    const u64 cfa = base + found.rule.cfa_offset;
    const u64 ra_address = cfa + 8 * found.rule.ra;
    if (cfa <= sp || !peek_stack(&slot->reader, ra_address, &return_address)) break;
    if (return_address == 0) break;
    restore_saved_registers(&slot->frame, ra_address, found.rule);
    frames[count] = address;
    slot->hash = mix(slot->hash, address);
    if (slot->runtime_count != 0) ends[count] = cfa;
    sp = cfa;
    address = without_signature(return_address) - 1;
  }
  if (count == 0) return 0;
  slot->record.user_frames += count;
  enter_caller(registers, sp, address + 1);
  return 0;
}
