// Fetch plans: what a probe reads and which hits it keeps, as data for a very small machine.
// Compiled as BPF C and as C++. Plans are made in src/probes and run by plan_step.h.
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#endif

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.

enum {
  PLAN_MAX_STEPS = 512,
  PLAN_MAX_VALUES = 64,  // One bit each in plan_results.kept.
  PLAN_DATA_SIZE = 8192,
  PLAN_MAX_READ = 4096,
};

// The kernel's pt_regs, or a raw tracepoint's arguments, come first.
enum plan_register {
  PLAN_CPU_REGISTERS = 35,
  PLAN_CONTEXT = PLAN_CPU_REGISTERS,  // The address of a tracepoint's record.
  PLAN_PID,
  PLAN_TID,
  PLAN_COMM,  // The address of the thread's name.
  PLAN_DURATION,
  PLAN_REGISTERS,
};

enum plan_memory {
  PLAN_USER_MEMORY,  // All that a user probe's pointers may reach.
  PLAN_ANY_MEMORY,   // The kernel's or the user's, as the address says.
};

// A and B are a step's small operands, AT is the offset of a word in the data, and N is its number.
enum plan_operation {
  PLAN_STOP,

  // These compute `value`. A failure lasts until the next KEEP or COMPARE.
  PLAN_REGISTER,      // Register A.
  PLAN_CONSTANT,      // N.
  PLAN_ADD,           // Plus N.
  PLAN_ADD_REGISTER,  // Plus register A times N.
  PLAN_LOAD,          // The B bytes at value + N, in memory A.
  PLAN_BITS,          // B bits from bit A on; N says whether to extend the sign.
  PLAN_FLOAT_ORDER,   // A number that sorts as this float of B bits does. Fails for NaN.
  PLAN_RECALL,        // The word at AT. Fails unless value A was kept.
  PLAN_DIFFER,        // Stays zero only if the B bytes at AT are those of N.
  PLAN_HOLD,          // Copies value to `held`.
  PLAN_CHECK_INDEX,   // Fails unless N < held.
  PLAN_FAIL,

  // These write at AT. Text is a word that gives its length, then its bytes.
  PLAN_STORE,         // The word in value.
  PLAN_COPY,          // N bytes from the address in value, in memory A.
  PLAN_TEXT,          // The same, up to a NUL; N counts the NUL.
  PLAN_COUNTED_TEXT,  // The same, of length `held`; at most N bytes are copied.
  PLAN_KEEP,          // Value A is complete, and good unless something failed.
  PLAN_SKIP_IF_KEPT,  // Skips N steps if value A is good.

  // These decide, with a stack of truths.
  PLAN_COMPARE,  // Outcome A is whether held and value stand in one of the relations in B.
  PLAN_OUTCOME,  // Pushes outcome A.
  PLAN_TRUTH,    // Pushes A.
  PLAN_AND,
  PLAN_OR,
  PLAN_NOT,
  PLAN_REQUIRE,  // Rejects the hit unless the top is true.
};

enum plan_relation {
  PLAN_LESS = 1,
  PLAN_EQUAL = 2,
  PLAN_GREATER = 4,
  PLAN_SHARES_BITS = 8,
  PLAN_HELD_IS_SIGNED = 16,
  PLAN_VALUE_IS_SIGNED = 32,
};

struct plan_step {
  __u8 operation;
  __u8 a;
  __u8 b;
  __u8 padding;
  __u32 at;
  __u64 number;
};

// What a call's entry hands on to its return, and both to user space. The data follows it.
struct plan_results {
  __u64 kept;
  __u64 outcomes;
};

struct plan_machine {
  __u64 registers[PLAN_REGISTERS];
  __u64 value;
  __u64 held;
  __u64 truths;
  __u32 next;  // The step to run.
  __u32 failed;
};

enum plan_status { PLAN_RUNNING, PLAN_ACCEPTED, PLAN_REJECTED };

// NOLINTEND
