// The trigger for probes. It has a program for each way in which the kernel can call us. Each lays
// out the registers as a fetch plan expects them, and then runs the sites of its point (probe_abi.h
// defines both terms). A program runs in the context that hit the probe: a user thread for a uprobe
// or a system call, and any thread or interrupt for the other kinds.
#pragma once

#include "calls.h"
#include "cookies.h"

// User space sets this once everything is attached, and clears it before anything is detached.
// Attaching and detaching can take minutes.
volatile u32 probes_are_on SEC(".data.probes") = 0;

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct thread_info___x86 {
  u32 status;
};
struct task_struct___x86 {
  struct thread_info___x86 thread_info;
};
struct pt_regs___arm64 {
  s32 syscallno;
};
struct fprobe_hlist {
  int size;
};
#pragma clang attribute pop

INLINE u64* result_register(struct hit* hit) {
#if UNSPOOL_X86
  return &registers_of(hit)->ax;
#else
  return &registers_of(hit)->regs[0];
#endif
}

// Returns the point, if it is in use and the current process is a target. Fills in the task's ids.
INLINE const struct probe_point* point_that_concerns_us(u32 point_id, struct thread_ids* ids) {
  const struct probe_point* point = bpf_map_lookup_elem(&probe_points, &point_id);
  const bool is_in_use = probes_are_on && point && point->entries + point->returns > 0;
  return is_in_use && is_target_process(ids) ? point : NULL;
}

INLINE void prepare_hit(struct hit* hit, const struct probe_point* point, struct thread_ids ids) {
  hit->point = *point;
  hit->ids = ids;
  // A call that began in the target may return on a CPU, or under a thread name, that the filters
  // exclude. So in a target process, only the point's entries are skipped.
  if (!passes_filters(ids)) {
    hit->point.first += hit->point.entries;
    hit->point.entries = 0;
  }
  hit->frame = hit->return_address = 0;
  if (probe_settings.reads_comm) bpf_get_current_comm(hit->record.comm, COMM_SIZE);
  hit->machine.registers[PLAN_PID] = ids.pid;
  hit->machine.registers[PLAN_TID] = ids.tid;
  hit->machine.registers[PLAN_COMM] = (u64)hit->record.comm;
}

INLINE void release_hit(u32 slot_id) {
  struct slot* slot = slot_by_id(slot_id);
  if (slot) release_slot(slot);
}

// Returns the id of a claimed slot that holds the hit, or -1.
VERIFIED_ONCE int open_hit(u32 point_id) {
  struct thread_ids ids = {};
  const struct probe_point* point = NULL;
  // Each branch that we take before the snapshot pushes one of the target's out of the CPU's branch
  // record. So when branches are wanted, this check waits until after the snapshot.
  if (!probe_settings.takes_branches) {
    point = point_that_concerns_us(point_id, &ids);
    if (!point) return -1;
  }
  const int slot_id = take_free_slot();
  struct hit* hit = hit_in(slot_id);
  if (probe_settings.takes_branches) {
    const long bytes = hit ? bpf_get_branch_snapshot(hit->branches, sizeof hit->branches, 0) : 0;
    if (hit) hit->branch_count = bytes > 0 ? (u64)bytes / sizeof(struct branch) : 0;
    point = point_that_concerns_us(point_id, &ids);
  }
  if (hit && point) {
    prepare_hit(hit, point, ids);
    return slot_id;
  }
  release_hit(slot_id);
  if (point) count_lost_hit();
  return -1;
}

INLINE void close_hit(u32 slot_id, const struct hit* hit) {
  if (hit->point.returns > hit->point.landings) leave_all(slot_id);
  release_hit(slot_id);
}

// Runs the point's entry sites, and closes the hit. This is inlined because a kernel stack needs
// the context, which only the program itself has.
INLINE void run_hit(void* context, u32 slot_id, struct hit* hit, enum stack_extent extent) {
  u64 stack = 0;
  NOT_UNROLLED
  for (u32 i = 0; i < MAX_POINT_ENTRIES && i < hit->point.entries; i++) {
    const int verdict = judge_entry(slot_id, i);
    if (verdict == ENTRY_REJECTED) continue;
    if (probe_settings.takes_stacks && verdict == ENTRY_NEEDS_STACK && stack == 0) {
      stack = define_stack(context, hit->ids, TRIGGER_PROBE, extent);
    }
    enter(slot_id, stack);
  }
  close_hit(slot_id, hit);
}

// Calls that have come back to this instruction end as if the thread were still at their return.
VERIFIED_ONCE int end_landed_calls(u32 slot_id) {
  enum { POPPED = UNSPOOL_X86 ? sizeof(u64) : 0 };
  struct hit* hit = hit_in(slot_id);
  if (!hit) return 0;
  struct pt_regs* registers = registers_of(hit);
  registers->sp -= POPPED;
  hit->frame = registers->sp;
  hit->return_address = PROGRAM_COUNTER(registers) - hit->point.past_landing;
  land_all(slot_id);
  registers->sp += POPPED;
  return 0;
}

// Returns the address that a function would return to from its first or last instruction.
INLINE u64 return_address_at(const struct pt_regs* registers) {
#if UNSPOOL_X86
  return user_word(registers->sp);
#else
  return without_signature(registers->regs[ARM64_LR]);
#endif
}

SEC("uprobe")
int probe_uprobe(struct pt_regs* context) {
  const int slot_id = open_hit(uprobe_cookie(context));
  struct hit* hit = hit_in(slot_id);
  if (!hit) return 0;
  struct pt_regs* registers = registers_of(hit);
#pragma unroll
  for (u32 i = 0; i < sizeof *registers / sizeof(u64); i++) {
    hit->machine.registers[i] = ((const volatile u64*)context)[i];
  }
  if (hit->point.landings > 0) end_landed_calls(slot_id);
  hit->frame = registers->sp;
  hit->return_address = hit->point.reads_return_address ? return_address_at(registers) : 0;
  run_hit(context, slot_id, hit, USER_STACK_ONLY);
  return 0;
}

SEC("kprobe")
int probe_kprobe(void* context) {
  const int slot_id = open_hit(take_cookie(context, cookie_settings.for_events));
  struct hit* hit = hit_in(slot_id);
  if (!hit) return 0;
  struct pt_regs* registers = registers_of(hit);
  bpf_probe_read_kernel(registers, sizeof *registers, context);
  // From Linux 6.14, a multi-kprobe's return has no dependable stack pointer, so `frame` stays
  // zero. Of recursive calls, only the innermost is then paired.
  if (!probe_settings.multi_kprobes || !bpf_core_type_exists(struct fprobe_hlist)) {
    const bool popped_return_address = UNSPOOL_X86 && hit->point.returns > 0;
    hit->frame = registers->sp - (popped_return_address ? sizeof(u64) : 0);
  }
  run_hit(context, slot_id, hit, WITH_KERNEL_STACK);
  return 0;
}

// A trampoline's context holds the arguments and then the result. Its address is the same at entry
// and exit, so it serves as the call's frame.
INLINE int on_trampoline(u64* context, u32 number, bool is_exit) {
  const volatile struct trampoline* trampoline = &probe_settings.trampolines[number];
  const int slot_id = open_hit(is_exit ? trampoline->exit_point : trampoline->entry_point);
  struct hit* hit = hit_in(slot_id);
  if (!hit) return 0;
  const u64 frame = as_number(context, &hit->frame);
  if (is_exit) {
    const u64* words = (const u64*)frame;
    bpf_probe_read_kernel(result_register(hit), sizeof(u64), words + trampoline->arguments);
    close_hit(slot_id, hit);
    return 0;
  }
  bpf_probe_read_kernel(hit->machine.registers, MAX_TRAMPOLINE_ARGUMENTS * sizeof(u64), context);
#if UNSPOOL_X86
  const u64* words = hit->machine.registers;
  struct pt_regs* registers = registers_of(hit);
  registers->di = words[0];
  registers->si = words[1];
  registers->dx = words[2];
  registers->cx = words[3];
  registers->r8 = words[4];
  registers->r9 = words[5];
#endif
  run_hit(context, slot_id, hit, WITH_KERNEL_STACK);
  return 0;
}

#define TRAMPOLINE_PROGRAMS(number)                                                         \
  SEC("fentry")                                                                             \
  int probe_fentry_##number(u64* context) { return on_trampoline(context, number, false); } \
  SEC("fexit")                                                                              \
  int probe_fexit_##number(u64* context) { return on_trampoline(context, number, true); }

TRAMPOLINE_PROGRAMS(0)
TRAMPOLINE_PROGRAMS(1)
TRAMPOLINE_PROGRAMS(2)
TRAMPOLINE_PROGRAMS(3)
_Static_assert(MAX_TRAMPOLINES == 4, "two programs for each");

SEC("tracepoint")
int probe_tracepoint(void* context) {
  const int slot_id = open_hit(take_cookie(context, cookie_settings.for_events));
  struct hit* hit = hit_in(slot_id);
  if (hit) {
    hit->machine.registers[PLAN_CONTEXT] = (u64)context;
    run_hit(context, slot_id, hit, WITH_KERNEL_STACK);
  }
  return 1;  // Zero would hide the event from everyone else's perf.
}

SEC("raw_tp")
int probe_raw_tracepoint(void* context) {
  enum { MAX_ARGUMENTS = 12 };
  const int slot_id = open_hit(take_cookie(context, cookie_settings.for_raw_tracepoints));
  struct hit* hit = hit_in(slot_id);
  if (!hit) return 0;
  bpf_probe_read_kernel(hit->machine.registers, MAX_ARGUMENTS * sizeof(u64), context);
  run_hit(context, slot_id, hit, WITH_KERNEL_STACK);
  return 0;
}

// 32-bit system calls have other numbers and other registers.
INLINE bool is_32_bit_call(const struct pt_regs* saved) {
#if UNSPOOL_X86
  enum { TS_COMPAT = 2 };
  return BPF_CORE_READ((struct task_struct___x86*)bpf_get_current_task(), thread_info.status) &
         TS_COMPAT;
#else
  enum { PSTATE_32_BIT = 0x10 };
  return saved->pstate & PSTATE_32_BIT;
#endif
}

SEC("raw_tp/sys_enter")
int probe_system_call(struct bpf_raw_tracepoint_args* context) {
  const u64 number = context->args[1];
  if (number >= MAX_SYSTEM_CALLS) return 0;
  const int slot_id = open_hit(2 * number);
  struct hit* hit = hit_in(slot_id);
  if (!hit) return 0;
  bpf_probe_read_kernel(registers_of(hit), sizeof(struct pt_regs), (const void*)context->args[0]);
  if (is_32_bit_call(registers_of(hit))) hit->point.entries = 0;
  run_hit(context, slot_id, hit, USER_STACK_ONLY);
  return 0;
}

SEC("raw_tp/sys_exit")
int probe_system_call_exit(struct bpf_raw_tracepoint_args* context) {
  u32 number = -1;
#if UNSPOOL_X86
  bpf_probe_read_kernel(&number, sizeof number, &((struct pt_regs*)context->args[0])->orig_ax);
#else
  number = BPF_CORE_READ((struct pt_regs___arm64*)context->args[0], syscallno);
#endif
  if (number >= MAX_SYSTEM_CALLS) return 0;
  const int slot_id = open_hit(2 * number + 1);
  struct hit* hit = hit_in(slot_id);
  if (!hit) return 0;
  *result_register(hit) = context->args[1];
  close_hit(slot_id, hit);
  return 0;
}
