// What the probe programs and user space both lay out. Compiled as BPF C and as C++.
#pragma once

#include "abi.h"
#include "plan.h"

#ifdef __cplusplus
namespace unspool::abi {
#endif

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.

enum {
  COOKIE_BITS = 20,
  // The rest of such a cookie is the id of a trace event that has many uprobes. Their own cookies
  // are in a map, by UPROBE_KEY.
  COOKIE_IS_EVENT = 1 << (COOKIE_BITS - 1),
};

// Wherever a file is mapped, an instruction keeps its place within a page.
#define UPROBE_KEY(event, address) ((__u32)(event) << 12 | (__u32)((address) & 0xfff))

// Whether the kernel keeps a cookie with each attachment.
struct cookie_settings {
  u8 for_events;           // Linux 5.15
  u8 for_raw_tracepoints;  // Linux 6.10
};

// ---- What to do where ----

enum {
  MAX_POINT_ENTRIES = 8,
  MAX_POINT_RETURNS = 512,
  // The first points are system calls': each number has one for its entry and one for its exit.
  MAX_SYSTEM_CALLS = 1024,
  // Each takes two programs of its own, since the verifier ties a program to one function.
  MAX_TRAMPOLINES = 4,
  MAX_TRAMPOLINE_ARGUMENTS = 6,
};

// One attachment, numbered by its cookie. It stands for a run of site numbers in `point_sites`:
// those that fire or begin here, then those whose calls can end here.
struct probe_point {
  u32 first;
  u16 entries;
  u16 returns;
  u16 landings;      // So many of the returns are of calls that come back to this instruction.
  u16 is_tail_call;  // The other calls do not return here, but leave for code that is not probed.
};

enum site_flag {
  SITE_PAIRED = 1,  // A hit is a call, which is complete when it returns.
  SITE_STACK = 2,
  SITE_BRANCHES = 4,
  SITE_IN_GOROUTINE = 8,
  SITE_SENDS_ENTRY = 16,
  SITE_SENDS_REJECTION = 32,
  SITE_DECIDES_ON_RETURN = 64,
};

// One probe at one place.
struct probe_site {
  u32 on_entry;  // Where its plans start in `plan_steps`.
  u32 on_return;
  u16 entry_size;  // Bytes of data.
  u16 size;
  u32 flags;
};

enum probe_output { OUTPUT_TALLIES, OUTPUT_RECORDS, OUTPUT_HISTOGRAMS };

struct trampoline {
  u32 entry_point;
  u32 exit_point;
  u32 arguments;
};

struct probe_settings {
  u32 output;
  u8 takes_stacks;
  u8 takes_branches;
  u8 pairs_calls;
  u8 multi_kprobes;
  struct trampoline trampolines[MAX_TRAMPOLINES];
};

// ---- What comes of it ----

// In user space a frame's address stands for its thread, so a fiber may return on another.
struct call_key {
  u64 frame;
  u64 goroutine;
  u32 owner;  // The process; in the kernel, the thread.
  u32 site;
};

// What a call's entry leaves for its return. The plan's data follows.
struct probe_call {
  u64 started;
  u64 stack;           // A stack_record's key.
  u64 frame;           // Lower for a deeper call on the same stack.
  u64 goroutine;       // Zero outside Go.
  u64 return_address;  // Zero in the kernel.
  struct plan_results results;
};

enum probe_phase {
  PHASE_HIT,
  PHASE_ENTRY,
  PHASE_RETURN,
  PHASE_REJECTED_RETURN,
  PHASE_TAIL_CALL,  // The last that is seen of a call whose result and duration stay unknown.
};

enum { MAX_BRANCHES = 32 };

// The kernel's perf_branch_entry.
struct branch {
  u64 from;
  u64 to;
  u64 flags;
};

// Followed by the plan's data, then the branches, latest first.
struct probe_record {
  struct record_header header;
  u32 site;
  u16 phase;
  u16 branches;
  char comm[COMM_SIZE];
  u64 duration;
  struct probe_call call;
};
ABI_SIZE(probe_record, 112);

// Each power of two is split into 1 << HISTOGRAM_BITS buckets, whose values are tallies.
enum { HISTOGRAM_BITS = 4 };

struct histogram_key {
  u32 site;
  u32 bucket;
};

struct probe_counters {
  u64 lost;
  u64 entered;  // Of paired calls.
  u64 returned;
  u64 left;  // By a tail call, with no probe where they return to.
};

// NOLINTEND

#ifdef __cplusplus
}  // namespace unspool::abi
#endif
