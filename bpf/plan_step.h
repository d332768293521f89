// Runs one step of a fetch plan, in the kernel or in a test.
#pragma once

#include "plan_loops.h"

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

PLAN_INLINE void plan_age(struct plan_machine* machine) {
  const __u64 now = plan_now();
  if (machine->value == 0 || machine->value > now) machine->failed = 1;
  machine->value = now - machine->value;
}

PLAN_INLINE __u64* plan_word_of(const struct plan_step* step, __u64* data) {
  return data + plan_at_most(step->at / sizeof(__u64), PLAN_DATA_SIZE / sizeof(__u64));
}

PLAN_INLINE __u64 plan_bit_of(const struct plan_step* step) { return (__u64)1 << (step->a & 63); }

// Runs the step if it is of a kind that most plans are made of. Those are few and short, so the
// verifier can afford a loop of them. The arguments are as for plan_run_other_step.
PLAN_INLINE enum plan_status plan_run_common_step(struct plan_machine* machine,
                                                  const struct plan_step* step,
                                                  struct plan_results* results, __u64* data) {
  switch (step->operation) {
    case PLAN_STOP: return PLAN_ACCEPTED;
    case PLAN_REGISTER: machine->value = plan_register(machine, step->a); break;
    case PLAN_CONSTANT: machine->value = step->number; break;
    case PLAN_BITS:
      machine->value = plan_bits(machine->value, step->a, step->b, step->number != 0);
      break;
    case PLAN_HASH: plan_hash(machine, step, (results->kept & plan_bit_of(step)) != 0, data); break;
    case PLAN_HOLD: machine->held = machine->value; break;
    case PLAN_STORE: *plan_word_of(step, data) = machine->value; break;
    case PLAN_KEEP:
      if (!machine->failed) results->kept |= plan_bit_of(step);
      machine->failed = 0;
      break;
    case PLAN_RECALL:
      machine->value = *plan_word_of(step, data);
      if (!(results->kept & plan_bit_of(step))) machine->failed = 1;
      break;
    case PLAN_COMPARE:
      if (!machine->failed && (plan_relations(machine->held, machine->value, step->b) & step->b)) {
        results->outcomes |= plan_bit_of(step);
      }
      machine->failed = 0;
      break;
    case PLAN_OUTCOME:
      machine->truths = (machine->truths << 1) | ((results->outcomes >> (step->a & 63)) & 1);
      break;
    case PLAN_REQUIRE: return (machine->truths & 1) ? PLAN_RUNNING : PLAN_REJECTED;
    default: return PLAN_NOT_COMMON;
  }
  return PLAN_RUNNING;
}

// `data` has PLAN_BUFFER_WORDS words. The caller has moved machine->next past `step`.
PLAN_INLINE enum plan_status plan_run_other_step(struct plan_machine* machine,
                                                 const struct plan_step* step,
                                                 struct plan_results* results, __u64* data) {
  __u64* const word = plan_word_of(step, data);
  const __u64 truths = machine->truths;
  switch (step->operation) {
    case PLAN_THREAD_POINTER: machine->value = plan_thread_pointer(); break;
    case PLAN_ADD: machine->value += step->number; break;
    case PLAN_ADD_REGISTER: machine->value += plan_register(machine, step->a) * step->number; break;
    case PLAN_MULTIPLY: machine->value *= step->number; break;
    case PLAN_AT_MOST_HELD:
      if (machine->value > machine->held) machine->value = machine->held;
      break;
    case PLAN_LOAD: plan_load(machine, step); break;
    case PLAN_FLOAT_ORDER: plan_order_float(machine, step->b); break;
    case PLAN_AGE: plan_age(machine); break;
    case PLAN_DIFFER:
      machine->value |= plan_bits(plan_word(data, step->at) ^ step->number, 0, step->b * 8U, 0);
      break;
    case PLAN_FOLLOW_STACK:
      if (machine->value - word[0] < word[1] - word[0]) machine->value += machine->held - word[1];
      break;
    case PLAN_MATCH: plan_match(machine, step, data); break;
    case PLAN_EXPECT:
      if (!(plan_relations(machine->value, step->number, step->b) & step->b)) machine->failed = 1;
      break;
    case PLAN_FAIL: machine->failed = 1; break;
    case PLAN_COPY:
    case PLAN_TEXT:
    case PLAN_COUNTED_TEXT: plan_copy(machine, step, word); break;
    case PLAN_TEXTS: plan_copy_texts(machine, step, word, data); break;
    case PLAN_GATHER: plan_gather(machine, step, word, data); break;
    case PLAN_DESCRIPTOR: machine->failed = 1; break;  // Only plan_run.h can take this step.
    case PLAN_SKIP: machine->next += step->number; break;
    case PLAN_SKIP_IF_KEPT:
      if (results->kept & plan_bit_of(step)) machine->next += step->number;
      break;
    case PLAN_SKIP_IF_ZERO:
      if (machine->value == 0) machine->next += step->number;
      break;
    case PLAN_TRUTH: machine->truths = (truths << 1) | step->a; break;
    case PLAN_AND: machine->truths = (truths >> 1) & (truths | ~(__u64)1); break;
    case PLAN_OR: machine->truths = (truths >> 1) | (truths & 1); break;
    case PLAN_NOT: machine->truths = truths ^ 1; break;
    default: return PLAN_ACCEPTED;
  }
  return PLAN_RUNNING;
}
