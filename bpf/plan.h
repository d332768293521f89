// Defines fetch plans. A plan says what a probe reads and which hits it keeps, as a list of steps
// for a very small machine. src/probes makes plans, and plan_step.h runs them in the context that
// hit the probe. This header is compiled as BPF C and as C++.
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

// Numbers the machine's registers. The first PLAN_CPU_REGISTERS hold the kernel's pt_regs, or a raw
// tracepoint's arguments.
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

// In the comments below, A, B, AT and N are a plan_step's `a`, `b`, `at` and `number`. AT is the
// offset of a word in the data. "Value A" is the A-th of the values that the plan fetches, while
// `value` and `held` are fields of plan_machine.
enum plan_operation {
  PLAN_STOP,

  // These operations compute `value`. A failure lasts until the next KEEP or COMPARE.
  PLAN_REGISTER,      // Register A.
  PLAN_CONSTANT,      // N.
  PLAN_ADD,           // Plus N.
  PLAN_ADD_REGISTER,  // Plus register A times N.
  PLAN_LOAD,          // The B bytes at value + N, in memory A.
  PLAN_BITS,          // B bits from bit A on; N says whether to extend the sign.
  PLAN_FLOAT_ORDER,   // A number that sorts as this float of B bits does. Fails for NaN.
  PLAN_RECALL,        // The word at AT. Fails unless value A was kept.
  PLAN_DIFFER,        // Stays zero only if the B bytes at AT are those of N.
  PLAN_HOLD,          // Copies `value` to `held`.
  PLAN_CHECK_INDEX,   // Fails unless N < `held`.
  PLAN_FAIL,

  // These operations write to the data at AT. Text is stored as a word that gives its length,
  // followed by its bytes.
  PLAN_STORE,         // The word in `value`.
  PLAN_COPY,          // N bytes from the address in `value`, in memory A.
  PLAN_TEXT,          // As PLAN_COPY, but text up to a NUL; N counts the NUL.
  PLAN_COUNTED_TEXT,  // As PLAN_COPY, but text of length `held`; at most N bytes are copied.
  PLAN_KEEP,          // Ends value A, and marks it as kept unless a step failed.
  PLAN_SKIP_IF_KEPT,  // Skips N steps if value A was kept.

  // These operations decide whether to keep the hit, using a stack of booleans.
  PLAN_COMPARE,  // Sets outcome A if `held` and `value` stand in one of the relations in B.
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

// Says which values were kept and which comparisons held, with a bit for each. A call's entry
// passes this to its return, and both pass it to user space. The plan's data follows it.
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
