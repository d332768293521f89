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
  // A plan may always run this many steps. A step that loops counts once for each word or name that
  // it handles. The kernel counts a stretch of common steps as one.
  PLAN_MAX_RUNS = 16384,
  PLAN_MAX_VALUES = 64,  // One bit each in plan_results.kept.
  PLAN_DATA_SIZE = 8192,
  PLAN_MAX_READ = 4096,
  PLAN_SCRATCH = PLAN_DATA_SIZE,  // The offset of room for one text that no event carries.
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
  PLAN_REGISTER,        // Register A.
  PLAN_CONSTANT,        // N.
  PLAN_THREAD_POINTER,  // The base of the thread's thread-local storage.
  PLAN_ADD,             // Plus N.
  PLAN_ADD_REGISTER,    // Plus register A times N.
  PLAN_MULTIPLY,        // Times N.
  PLAN_AT_MOST_HELD,    // The lesser of `value` and `held`.
  PLAN_LOAD,            // The B bytes at value + N, in memory A.
  PLAN_BITS,            // B bits from bit A on; N says whether to extend the sign.
  PLAN_FLOAT_ORDER,     // A number that sorts as this float of B bits does. Fails for NaN.
  PLAN_AGE,             // The nanoseconds since this time. Fails for zero, and for the future.
  PLAN_RECALL,          // The word at AT. Fails unless value A was kept.
  PLAN_DIFFER,          // Stays zero only if the B bytes at AT are those of N.
  // An address follows a stack that has moved. The stack's old start and end are the words at AT,
  // and its new end is in `held`.
  PLAN_FOLLOW_STACK,
  // Mixes in value A, which is N bytes at AT. If B is set, it is text of at most N bytes.
  PLAN_HASH,
  // Whether the text at AT, of at most N bytes, matches the glob in the steps that follow. Its
  // first B words are passed over.
  PLAN_MATCH,
  PLAN_HOLD,  // Copies `value` to `held`.
  // Fails unless `value` and N stand in one of the relations in B. The flags in B that speak of
  // `held` and `value` apply to those two, in that order.
  PLAN_EXPECT,
  PLAN_FAIL,

  // These operations write to the data at AT. Text is stored as a word that gives its length,
  // followed by its bytes.
  PLAN_STORE,         // The word in `value`.
  PLAN_COPY,          // N bytes from the address in `value`, in memory A.
  PLAN_TEXT,          // As PLAN_COPY, but text up to a NUL; N counts the NUL.
  PLAN_COUNTED_TEXT,  // As PLAN_COPY, but text of length `held`; at most N bytes are copied.
  // As PLAN_TEXT, but all the strings of an array that ends in a null pointer, each with its NUL.
  // A length above N says that there was more.
  PLAN_TEXTS,
  // As PLAN_COUNTED_TEXT, but from the buffers of an array of iovec in user memory. The word
  // before AT says how many those are.
  PLAN_GATHER,
  // Text that holds a plan_descriptor for the file descriptor in `value`, and then at most N bytes
  // of names.
  PLAN_DESCRIPTOR,
  PLAN_KEEP,          // Ends value A, and marks it as kept unless a step failed.
  PLAN_SKIP,          // Skips N steps.
  PLAN_SKIP_IF_KEPT,  // Skips N steps if value A was kept.
  PLAN_SKIP_IF_ZERO,  // Skips N steps if `value` is zero.

  // These operations decide whether to keep the hit, using a stack of booleans.
  PLAN_COMPARE,  // Sets outcome A if `held` and `value` stand in one of the relations in B.
  PLAN_OUTCOME,  // Pushes outcome A.
  PLAN_TRUTH,    // Pushes A.
  PLAN_AND,
  PLAN_OR,
  PLAN_NOT,
  PLAN_REQUIRE,  // Rejects the hit unless the top is true.

  PLAN_TABLE,  // This step is never run. Its N is data for the PLAN_MATCH before it.
};

// A glob is matched by keeping the set of positions in it that the text so far can reach, with a
// bit for each. The steps after a PLAN_MATCH hold these sets of positions.
enum plan_glob_row {
  // The rows below this one are by byte. Each holds the positions that the byte leads into.
  PLAN_GLOB_STARS = 256,  // The positions that any byte may stay at.
  PLAN_GLOB_WILD,         // Those that the later bytes of a UTF-8 character may stay at.
  PLAN_GLOB_END,          // The position that means a match.
  PLAN_GLOB_ROWS,
};

// PLAN_TEXTS stores this byte in place of a string that it can't read.
enum { PLAN_UNREAD_TEXT = 0xff };

enum plan_descriptor_kind { PLAN_FILE, PLAN_PIPE, PLAN_SOCKET, PLAN_ANONYMOUS };

// Says what a file descriptor refers to. The names that follow it each end in a NUL. They are the
// parts of a file's path, last first, or the one name of an anonymous file or a Unix socket.
struct plan_descriptor {
  __u8 kind;
  __u8 is_deleted;
  __u8 is_whole;  // The names reach all the way to the root.
  __u8 protocol;
  __u16 family;
  __u16 local_port;
  __u16 remote_port;  // In network byte order.
  __u8 padding[6];
  __u64 inode;  // Only for a pipe or a socket.
  __u8 local_address[16];
  __u8 remote_address[16];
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
  __u64 cursor;  // How far a step that loops has got; zero between steps.
  __u32 next;    // The step to run.
  __u32 failed;
};

enum plan_status { PLAN_RUNNING, PLAN_ACCEPTED, PLAN_REJECTED, PLAN_NOT_COMMON };

// NOLINTEND
