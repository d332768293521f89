// Everything that the kernel programs and user space both lay out. Compiled as BPF C and as C++.
#pragma once

#ifdef __cplusplus
#include <cstdint>
#define ABI_SIZE(name, bytes) static_assert(sizeof(name) == (bytes))
namespace unspool::abi {
using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using s8 = int8_t;
using s16 = int16_t;
using s32 = int32_t;
using s64 = int64_t;
#else
#include "types.h"
#define ABI_SIZE(name, bytes) _Static_assert(sizeof(struct name) == (bytes), #name)
#endif

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.

// ---- Registers, by DWARF number. The program counter has the number after the last real one. ----

enum {
  X86_AX = 0,
  X86_BX = 3,
  X86_FP = 6,
  X86_SP = 7,
  X86_PC = 16,
  ARM64_FP = 29,
  ARM64_LR = 30,
  ARM64_SP = 31,
  ARM64_PC = 32,
  REGISTER_COUNT = 33,
};

#if defined(__x86_64__) || defined(__TARGET_ARCH_x86)
#define UNSPOOL_X86 1
enum { FP_REGISTER = X86_FP, SP_REGISTER = X86_SP, PC_REGISTER = X86_PC };
#else
#define UNSPOOL_X86 0
enum { FP_REGISTER = ARM64_FP, SP_REGISTER = ARM64_SP, PC_REGISTER = ARM64_PC };
#endif

struct registers {
  u64 known;  // A bit for each entry of `value`.
  // The program counter is the next instruction to run, rather than a return address.
  u64 interrupted;
  u64 value[REGISTER_COUNT];
};

// These describe the registers that the kernel saves in a signal frame: how far above the
// trampoline's stack pointer they start, how many there are, and the DWARF number of each.
#if UNSPOOL_X86
enum { SIGNAL_CONTEXT_OFFSET = 40, SIGNAL_CONTEXT_REGISTERS = 17 };
#define SIGNAL_CONTEXT_NUMBER(index) ((index) < 16 ? (0x72013645fedcba98 >> 4 * (index)) & 15 : 16)
#else
enum { SIGNAL_CONTEXT_OFFSET = 312, SIGNAL_CONTEXT_REGISTERS = 33 };
#define SIGNAL_CONTEXT_NUMBER(index) (index)
#endif

#define REGISTER_BIT(number) (1ULL << (number))
#define ALL_REGISTERS (REGISTER_BIT(SIGNAL_CONTEXT_REGISTERS) - 1)

// Pointer authentication keeps a signature above the 48 bits that user code is mapped in.
static inline u64 without_signature(u64 return_address) {
  return UNSPOOL_X86 ? return_address : return_address & (((u64)1 << 48) - 1);
}

// ---- Unwind tables ----

// A rule says how to get from a frame to its caller. Most kinds first work out the canonical frame
// address (CFA), which starts as register `base` plus `cfa_offset`.
enum rule_kind {
  RULE_NONE,       // There is no rule, or none that fits here: user space must take over.
  RULE_STACK,      // The return address is `ra` words from the CFA.
  RULE_REGISTER,   // The return address is in register `ra`.
  RULE_INDIRECT,   // The CFA is the word stored at that address, plus `ra` bytes.
  RULE_REALIGN,    // As RULE_INDIRECT, and `base` points at the caller's frame pointer (GCC).
  RULE_PLT,        // The CFA is a word higher from byte `ra` of each 16-byte entry.
  RULE_SIGNAL,     // This is a signal frame, in which the kernel saved all registers.
  RULE_END,        // This is the outermost frame.
  RULE_SWITCH,     // As RULE_STACK, but the caller may be on another stack.
  RULE_GOROUTINE,  // Go's morestack: see goroutine.h.
  RULE_RUNTIME,    // The runtime whose runtime_kind is `ra` takes the step: see runtimes/list.h.
};

enum { REGISTER_UNCHANGED = 0, REGISTER_LOST = -128, MAX_CFA_OFFSET = (1 << 22) - 1 };

struct rule {
  s32 cfa_offset : 23;
  u32 kind : 4;
  u32 base : 5;
  s16 ra;
  // Where the caller's frame pointer and rbx are, in words from the return address.
  s8 fp;
  s8 bx;
};
ABI_SIZE(rule, 8);

// A table is an array of 32-bit words in three parts:
//   index  for each page of code, and one more: where its first row is
//   rows   (offset in the page) << ROW_RULE_BITS | rule number; a row holds until the next
//   rules  the distinct rules, two words each
enum { TABLE_PAGE_BITS = 12, ROW_RULE_BITS = 20 };

// Tables and views are allocated from a few arrays, the segments, whose elements are blocks.
enum { MAX_SEGMENTS = 64, BLOCK_WORDS = 1024 };

struct block {
  u32 words[BLOCK_WORDS];
};

// A range of code in one process, and the table or the runtime that unwinds it.
struct view_entry {
  u64 start;
  u64 end;
  u64 table_start;  // The runtime address of the table's first page.
  u32 table;        // In words from the start of the segment; or a runtime_kind.
  u32 rules : 26;   // In words from `table`. If this is zero, `table` names a runtime instead.
  u32 segment : 6;
};
ABI_SIZE(view_entry, 32);

// A view is what the kernel knows of one address space: view_entries in order of address.
struct view {
  u64 space;    // As in stack_record, so that a later process with the same id does not use it.
  u64 version;  // Unique among views, and at least the version of every mapping in this one.
  u32 segment;
  u32 entries;  // In words from the start of the segment.
  u32 count;
  u32 has_runtimes;  // If not, the map `runtimes` has nothing for this process.
};
ABI_SIZE(view, 32);

// ---- Records in the rings ----

enum { MAX_KERNEL_FRAMES = 127, MAX_USER_FRAMES = 2048, COMM_SIZE = 16 };
enum { STACK_PAGE_SIZE = 4096, MAX_HIJACKED_RETURNS = 64 };

enum trigger_id {
  TRIGGER_COUNTER,
  TRIGGER_SCHEDULER,
  TRIGGER_MEMORY,
  TRIGGER_PROBE,
  TRIGGER_ALARM,
  TRIGGER_COUNT,
  // This takes the trigger's place in the records of a stack that is wanted only as the cause of a
  // wait, and whose process is not in the target.
  ABOUT_OUTSIDER = TRIGGER_COUNT,
};

enum record_kind {
  RECORD_STACK,
  // Each of the next five belongs to the RECORD_STACK with the same time and slot, and precedes it.
  RECORD_HAND_OFF,
  RECORD_STACK_PAGE,
  RECORD_ABSENT_PAGE,
  RECORD_FRAME_ENDS,  // This and the next two are laid out in runtimes/abi.h.
  RECORD_RUNTIME_FRAMES,
  RECORD_RUNTIME_TEXT,
  RECORD_UNMAPPED,
  RECORD_TALLY,
  RECORD_CONTEXT,
  RECORD_TRIGGER,  // Each trigger numbers its own kinds from here.
};

struct record_header {
  u64 time;  // CLOCK_MONOTONIC
  u32 pid;   // In our PID namespace, as is every id that crosses to user space.
  u32 tid;
  u8 kind;
  u8 trigger;
  u16 cpu;
  u32 slot;
};
ABI_SIZE(record_header, 24);

enum walk_outcome {
  WALK_GOES_ON,
  WALK_COMPLETE,
  WALK_HANDED_OFF,
  WALK_NO_USER_STACK,
  WALK_TOO_DEEP,
  WALK_32_BIT,
  WALK_NO_ROOM,  // The walk should have been handed off, but the ring was full.
  WALK_BROKEN_CHAIN,
  WALK_BETWEEN_FRAMES,  // A runtime is moving frames, and user space could find no more.
  WALK_ASKS_RUNTIME,    // Never sent: the next step is a runtime's to take.
};

// Defines a key for an earlier stack together with what its thread was working on. The key can be
// used wherever a stack's can.
struct context_record {
  struct record_header header;
  u64 key;
  u64 stack;  // A stack_record's key.
  u64 call;   // The id of the call that --during follows, or zero if the thread is in none.
};
ABI_SIZE(context_record, 48);

// A context_record is followed by pieces of the process's memory, which its runtimes turn into
// labels. Each piece has this header, and then its bytes, padded to a whole word.
struct context_piece {
  u32 size;
  u16 runtime;  // The runtime_kind that chose it.
  // One word with its address follows instead: it is a constant, or its page was not in memory.
  u16 is_by_address;
};
ABI_SIZE(context_piece, 8);

// No piece is added to a context that has MAX_CONTEXT_SIZE bytes already.
enum { MAX_PIECE_SIZE = 1024, MAX_CONTEXT_SIZE = 3072 };
enum { MAX_CONTEXT_WORDS = (MAX_CONTEXT_SIZE + MAX_PIECE_SIZE) / 8 + 2 };

// One stack. The record is followed by the kernel's frames and then the user's, innermost first.
// The user's are already addresses to look up: a return address has had one subtracted.
// A sample with a context then goes on as a context_record does from `call`.
struct stack_record {
  struct record_header header;
  u64 key;           // If not zero, the record is not a sample: it defines a key for later records.
  u64 value;         // In the event's unit.
  u64 space;         // Identifies the address space: another process or an exec has another.
  u64 view_version;  // Zero if there was no view.
  char comm[COMM_SIZE];
  u16 event;  // The trigger's own numbering.
  u16 count;  // How many samples the record stands for, including ticks that were missed.
  u16 user_frames;
  u8 kernel_frames;
  u8 outcome;
};
ABI_SIZE(stack_record, 80);

// Return addresses that the kernel has replaced with its return probes' trampoline.
struct hijacked_returns {
  u64 trampoline;
  u32 count;
  u32 used;
  u64 original[MAX_HIJACKED_RETURNS];  // Innermost first.
};

// One of a Go thread's two stacks. Every field is zero if the thread has no such stack.
struct go_stack {
  u64 start, end;
  u64 saved_sp, saved_pc;  // Where Go last switched away from this stack, if it noted that.
};

struct go_stacks {
  struct go_stack system, goroutine;
};

static inline bool is_on_go_stack(const struct go_stack* stack, u64 address) {
  return address - stack->start < stack->end - stack->start;
}

struct hand_off_record {
  struct record_header header;
  struct registers registers;
  struct hijacked_returns hijacked;
  struct go_stacks go;
};

struct stack_page_record {
  struct record_header header;
  u64 address;
  u8 bytes[STACK_PAGE_SIZE];
};

// A page of the stack that was not in memory, which nothing can bring in from an interrupt.
struct absent_page_record {
  struct record_header header;
  u64 address;
};

// Says that a range of addresses was free at the time, so any code that was there has gone.
struct unmapped_record {
  struct record_header header;
  u64 start;
  u64 end;
};

// ---- Events summed in the kernel ----

struct tally_key {
  u64 stack;  // A stack_record's key, or a context_record's.
  u64 cause;  // The key of the stack that ended the waits, or zero.
  u32 cause_tid;
  u32 tid;
  u32 event;
  u32 epoch;  // User space collects an epoch's entries once the programs have moved on.
  u16 trigger;
  u16 tag;  // Its meaning is up to the trigger.
  u32 padding;
};
ABI_SIZE(tally_key, 40);

struct tally {
  u64 count;
  u64 sum;
  // For waits: when the first began, and when the latest ended. Zero for other events.
  u64 since;
  u64 until;
};

// Carries a sum through the ring instead, when the map of tallies is full.
struct tally_record {
  struct record_header header;
  struct tally_key key;
  struct tally tally;
};

// ---- Settings and counters ----

enum target_kind { TARGET_PROCESSES, TARGET_CGROUP, TARGET_ALL };

enum { MAX_CPUS = 4096, PID_LIMIT = 1 << 22, MAX_COUNTERS = 8 };
enum { SENT_STACK_BITS = 16, KERNEL_STACK_CACHE_BITS = 6 };

// Settings are fixed before loading, so the verifier drops the code that they rule out.
struct settings {
  u32 target_kind;
  u32 launched_pid;  // Becomes a target when it calls exec.
  u32 excluded_pid;
  u32 pid_namespace;  // The inode number of our PID namespace; zero for the initial one.
  u32 scratch_areas;  // See scratch_area_of.
  u32 slots_per_cpu;
  u32 max_copied_pages;
  u32 wake_bytes;     // The reader is left asleep until a ring holds this much: a power of two.
  u8 typed_pointers;  // The verifier knows the kernel's types, so fields can be loaded directly.
  u8 frame_pointers;
  u8 include_idle;
  u8 filter_cpus;
  u8 filter_threads;  // Some processes have only certain threads as targets.
  u8 reads_labels;
  u8 follows_calls;  // Each stack is to say whether it was taken in a call that --during names.
  u8 padding;
  u64 namespace_device;  // Our PID namespace's device number, as the kernel packs it.
  u64 cgroup_id;         // The target's cgroup, if the target is one.
  u64 runtimes;          // A bit for each runtime_kind that is to be verified and run.
  char comm_prefix[COMM_SIZE];
  u64 cpus[MAX_CPUS / 64];
};

// User space changes these settings while the programs run.
struct live_settings {
  u32 tally_epoch;
};

struct counters {
  u64 taken;
  u64 lost;
};

// NOLINTEND

#ifdef __cplusplus
}  // namespace unspool::abi
#endif
