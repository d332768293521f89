// Runs one step of a fetch plan, in the kernel or in a test.
#pragma once

#include "plan.h"
#include "plan_reads.h"

#define PLAN_INLINE static inline __attribute__((always_inline))

// The verifier must see that the longest write fits even at the end of the data.
enum { PLAN_BUFFER_WORDS = ((PLAN_DATA_SIZE + PLAN_MAX_READ) / sizeof(__u64)) + 1 };

// Keeps the compiler from checking one copy of a number and using another, which the verifier
// can't follow.
PLAN_INLINE __u64 plan_at_most(__u64 number, __u64 limit) {
  __asm__ volatile("" : "+r"(number));
  if (number > limit) number = limit;
  __asm__ volatile("" : "+r"(number));
  return number;
}

PLAN_INLINE __u64 plan_register(const struct plan_machine* machine, __u64 number) {
  return machine->registers[plan_at_most(number, PLAN_REGISTERS - 1)];
}

PLAN_INLINE int plan_in_kernel(const struct plan_step* step, __u64 address) {
  return step->a == PLAN_ANY_MEMORY && (__s64)address < 0;
}

PLAN_INLINE __u64 plan_bits(__u64 word, __u32 first, __u32 count, int is_signed) {
  const __u32 unused = (64 - count) & 63;
  word = (word >> (first & 63)) << unused;
  return is_signed ? (__u64)((__s64)word >> unused) : word >> unused;
}

PLAN_INLINE void plan_order_float(struct plan_machine* machine, __u32 bits) {
  const __u64 infinity = bits == 32 ? 0x7f800000 : 0x7ff0000000000000;
  const __u64 magnitude = plan_bits(machine->value, 0, bits - 1, 0);
  if (magnitude > infinity) machine->failed = 1;
  machine->value = plan_bits(machine->value, bits - 1, 1, 0) ? -magnitude : magnitude;
}

// Compares as mathematics does: a negative number is less than any unsigned one.
PLAN_INLINE __u32 plan_relations(__u64 left, __u64 right, __u32 flags) {
  const int left_negative = (flags & PLAN_HELD_IS_SIGNED) && (__s64)left < 0;
  const int right_negative = (flags & PLAN_VALUE_IS_SIGNED) && (__s64)right < 0;
  const __u32 shared = (left & right) ? PLAN_SHARES_BITS : 0;
  if (left_negative != right_negative) return shared | (left_negative ? PLAN_LESS : PLAN_GREATER);
  if (left == right) return shared | PLAN_EQUAL;
  return shared | (left < right ? PLAN_LESS : PLAN_GREATER);
}

PLAN_INLINE void plan_load(struct plan_machine* machine, const struct plan_step* step) {
  const __u64 address = machine->value + step->number;
  machine->value = 0;
  if (machine->failed || plan_read(&machine->value, plan_at_most(step->b, sizeof(__u64)), address,
                                   plan_in_kernel(step, address))) {
    machine->failed = 1;
  }
}

PLAN_INLINE void plan_copy(struct plan_machine* machine, const struct plan_step* step, __u64* to) {
  if (machine->failed) return;
  const int in_kernel = plan_in_kernel(step, machine->value);
  __u64 size = step->number;
  long status = 0;
  if (step->operation == PLAN_TEXT) {
    status = plan_read_text(to + 1, plan_at_most(size, PLAN_MAX_READ), machine->value, in_kernel);
    *to = status - 1;
  } else {
    if (step->operation == PLAN_COUNTED_TEXT) {
      *to++ = machine->held;
      if (machine->held < size) size = machine->held;
    }
    // An empty string's pointer may be null.
    if (size) status = plan_read(to, plan_at_most(size, PLAN_MAX_READ), machine->value, in_kernel);
  }
  if (status < 0) machine->failed = 1;
}

// `data` has PLAN_BUFFER_WORDS words. The caller finds `step` at machine->next.
PLAN_INLINE enum plan_status plan_run_step(struct plan_machine* machine,
                                           const struct plan_step* step,
                                           struct plan_results* results, __u64* data) {
  __u64* const word = data + plan_at_most(step->at / sizeof(__u64), PLAN_DATA_SIZE / sizeof(__u64));
  const __u64 bit = (__u64)1 << (step->a & 63);
  const __u64 truths = machine->truths;
  machine->next++;
  switch (step->operation) {
    case PLAN_REGISTER: machine->value = plan_register(machine, step->a); break;
    case PLAN_CONSTANT: machine->value = step->number; break;
    case PLAN_ADD: machine->value += step->number; break;
    case PLAN_ADD_REGISTER: machine->value += plan_register(machine, step->a) * step->number; break;
    case PLAN_LOAD: plan_load(machine, step); break;
    case PLAN_BITS:
      machine->value = plan_bits(machine->value, step->a, step->b, step->number != 0);
      break;
    case PLAN_FLOAT_ORDER: plan_order_float(machine, step->b); break;
    case PLAN_RECALL:
      machine->value = *word;
      if (!(results->kept & bit)) machine->failed = 1;
      break;
    case PLAN_DIFFER: machine->value |= plan_bits(*word ^ step->number, 0, step->b * 8U, 0); break;
    case PLAN_HOLD: machine->held = machine->value; break;
    case PLAN_CHECK_INDEX:
      if (step->number >= machine->held) machine->failed = 1;
      break;
    case PLAN_FAIL: machine->failed = 1; break;
    case PLAN_STORE: *word = machine->value; break;
    case PLAN_COPY:
    case PLAN_TEXT:
    case PLAN_COUNTED_TEXT: plan_copy(machine, step, word); break;
    case PLAN_KEEP:
      if (!machine->failed) results->kept |= bit;
      machine->failed = 0;
      break;
    case PLAN_SKIP_IF_KEPT:
      if (results->kept & bit) machine->next += step->number;
      break;
    case PLAN_COMPARE:
      if (!machine->failed && (plan_relations(machine->held, machine->value, step->b) & step->b)) {
        results->outcomes |= bit;
      }
      machine->failed = 0;
      break;
    case PLAN_OUTCOME:
      machine->truths = (truths << 1) | ((results->outcomes >> (step->a & 63)) & 1);
      break;
    case PLAN_TRUTH: machine->truths = (truths << 1) | step->a; break;
    case PLAN_AND: machine->truths = (truths >> 1) & (truths | ~(__u64)1); break;
    case PLAN_OR: machine->truths = (truths >> 1) | (truths & 1); break;
    case PLAN_NOT: machine->truths = truths ^ 1; break;
    case PLAN_REQUIRE: return (truths & 1) ? PLAN_RUNNING : PLAN_REJECTED;
    default: return PLAN_ACCEPTED;
  }
  return PLAN_RUNNING;
}
