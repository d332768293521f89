// The small parts that the steps of a fetch plan are made of.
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

// Returns the word at the byte offset `at` of the data, which has PLAN_BUFFER_WORDS words.
PLAN_INLINE __u64 plan_word(const __u64* data, __u64 at) {
  return data[plan_at_most(at / sizeof(__u64), PLAN_BUFFER_WORDS - 1)];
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
