// Defines what the probe programs (probes.h) share with user space. It is compiled as BPF C and as
// C++.
#pragma once

#include "abi.h"
#include "hash.h"
#include "plan.h"

#ifdef __cplusplus
namespace unspool::abi {
#endif

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.

enum {
  COOKIE_BITS = 20,
  // If a cookie has this bit, its other bits are the id of a trace event that has many uprobes.
  // Those uprobes' own cookies are in a map, by UPROBE_KEY.
  COOKIE_IS_EVENT = 1 << (COOKIE_BITS - 1),
};

// Identifies a uprobe within its trace event by its offset in a page, which is the same wherever
// the file is mapped.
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
  // The first points belong to system calls: number n has point 2n for its entry, and 2n + 1 for
  // its exit.
  MAX_SYSTEM_CALLS = 1024,
  // Each trampoline (fentry and fexit) takes two programs of its own, since the verifier ties a
  // program to one function.
  MAX_TRAMPOLINES = 4,
  MAX_TRAMPOLINE_ARGUMENTS = 6,
};

// A point is one attachment, numbered by its cookie. It stands for a run of site numbers in
// `point_sites`: first the `entries` sites that fire or begin a call here, then the `returns` sites
// whose calls can end here.
struct probe_point {
  u32 first;
  u16 entries;
  u16 returns;
  // The first `landings` of the `returns` sites have calls that come back to this instruction.
  u16 landings;
  u16 past_landing;  // Those calls come back this many bytes before it, and then run on to it.
  // If this is set, the other sites' calls do not return here, but jump to code that is not probed.
  u8 is_tail_call;
  u8 reads_return_address;
  // For sites with SITE_AT_STAND_IN: this instruction's size if it calls their function, and how
  // far from it their own instruction is.
  u8 call_size;
  s32 to_site;
};

enum site_flag {
  SITE_PAIRED = 1,  // A hit is a call, which is complete when it returns.
  SITE_STACK = 2,
  SITE_BRANCHES = 4,
  SITE_IN_GOROUTINE = 8,
  SITE_SENDS_ENTRY = 16,
  SITE_SENDS_REJECTION = 32,
  SITE_DECIDES_ON_RETURN = 64,
  SITE_HAS_KEY = 128,  // The plan leaves a hash in its summary_entry.
  SITE_MEASURES_DURATION = 256,
  SITE_MEASURE_IS_SIGNED = 512,
  // The site is probed at other instructions, which cost less. It comes last among their entries.
  SITE_AT_STAND_IN = 1024,
  SITE_IS_FOLLOWED = 2048,    // Its calls are those of --during: see followed_calls.h.
  SITE_SENDS_RECORDS = 4096,  // It does so even if the output is OUTPUT_TALLIES.
};

// Stands for a plan that would do nothing. Step 0 is never a plan's first.
enum { NO_PLAN = 0 };

// A site is one probe applied to one location that it matches, such as a function or a tracepoint.
struct probe_site {
  u32 on_entry;  // Where its plans start in `plan_steps`.
  u32 on_return;
  u16 entry_size;  // Bytes of data.
  u16 size;
  u32 flags;
  // If not zero, a call is complete at its entry once these values, by bit, have been kept. It
  // waits for its return only to read them again.
  u64 reread_values;
};

enum probe_output { OUTPUT_TALLIES, OUTPUT_RECORDS, OUTPUT_SUMMARIES };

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
  u8 runs_plans;
  u8 reads_comm;
  u8 names_descriptors;
  u8 has_sending_sites;  // Some site has SITE_SENDS_RECORDS.
  struct trampoline trampolines[MAX_TRAMPOLINES];
};

// ---- What comes of it ----

// Identifies an open call. In user space the frame's address already tells threads apart, so the
// key leaves the thread out, and a fiber may return on another thread than it entered on.
struct call_key {
  u64 frame;
  u64 goroutine;
  u32 owner;  // The process; in the kernel, the thread.
  u32 site;
};

// Holds what a call's entry leaves for its return. The plan's data follows it.
struct probe_call {
  u64 started;
  u64 stack;           // A stack_record's key.
  u64 frame;           // Lower for a deeper call on the same stack.
  u64 goroutine;       // Zero outside Go.
  u64 return_address;  // Zero in the kernel.
  struct plan_results results;
};

// Where runtime.g has the top of a goroutine's stack. A frame in Go is a distance from there.
enum { GO_STACK_TOP = 8 };

// A thread, or a goroutine if `tid` is zero.
struct caller {
  u64 goroutine;
  u32 pid;
  u32 tid;
};

// A goroutine is the same caller on whichever thread it runs.
static inline struct caller caller_of(u32 pid, u32 tid, u64 goroutine) {
  const struct caller caller = {goroutine, pid, goroutine != 0 ? 0 : tid};
  return caller;
}

// The call that a caller is in, of those that --during names.
struct followed_call {
  u64 id;
  u64 started;
  u64 frame;  // This and return_address are as in probe_call.
  u64 return_address;
  u32 site;
  u32 padding;
};

// The id of all calls whose condition is decided at their entry, since nothing need tell them
// apart.
enum { ANY_CHOSEN_CALL = 2 };

// Returns the id of any other call.
static inline u64 id_of_call(struct caller caller, u64 started) {
  return mix(mix(mix(0, started), caller.goroutine), (u64)caller.pid << 32 | caller.tid) | 1;
}

enum probe_phase {
  PHASE_HIT,
  PHASE_ENTRY,
  PHASE_RETURN,
  PHASE_REJECTED_RETURN,
  PHASE_TAIL_CALL,  // The call left by a jump, so its result and duration stay unknown.
  // In a summary, a tally has the later hits with this key. Other hits are sent as PHASE_HIT.
  PHASE_FIRST_OF_TALLY,
};

enum { MAX_BRANCHES = 32 };

// The kernel's perf_branch_entry.
struct branch {
  u64 from;
  u64 to;
  u64 flags;
};

// In the ring, this record is followed by the plan's data, and then by the branches, latest first.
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

// ---- Summaries ----

// Each power of two is split into 1 << HISTOGRAM_BITS buckets.
enum { HISTOGRAM_BITS = 4 };

// A plan that feeds a summary gives these numbers to the value that is summed, and to the value
// that is measured for a histogram.
enum { SUMMED_VALUE, MEASURED_VALUE, SUMMARY_VALUES };

struct summary_key {
  u64 hash;  // Of the fields that the user groups by.
  u32 site;
  s16 bucket;  // Of the measured value's magnitude, with that value's sign.
  u8 period;
  u8 amounts;  // Has the bits of those of the two values that could be read.
};

// The data of a plan that feeds a summary begins with this.
struct summary_entry {
  struct summary_key key;
  u64 summed;
  u64 measured;  // The kernel turns this into its magnitude.
};

struct summary_tally {
  u64 count;
  u64 sum;
  u64 measured;
  u64 is_explained;  // User space has been sent a hit with this key.
};

struct probe_counters {
  u64 lost;
  u64 entered;  // Paired calls that began.
  u64 returned;
  u64 left;  // Calls that left by a tail call, with no probe at their return address.
};

// NOLINTEND

#ifdef __cplusplus
}  // namespace unspool::abi
#endif
