// Measures where a task's user registers lie in its kernel stack, for kernels that lack
// bpf_task_pt_regs. The stack's size depends on the page size and on KASAN, FRED leaves a gap above
// the registers, and the kernel's types reveal none of that. The program runs once, in the Unspool
// thread that has just loaded it.
#pragma once

#include "task.h"

enum { LEAST_KERNEL_STACK = 16 << 10, MOST_KERNEL_STACK = 256 << 10, FRED_PADDING = 16 };

INLINE bool has_marked_arguments(const struct pt_regs* saved, u64 mark) {
  u64 fourth = 0;
  u64 fifth = 0;
#if UNSPOOL_X86
  bpf_probe_read_kernel(&fourth, sizeof fourth, &saved->r10);
  bpf_probe_read_kernel(&fifth, sizeof fifth, &saved->r8);
#else
  bpf_probe_read_kernel(&fourth, sizeof fourth, &saved->regs[3]);
  bpf_probe_read_kernel(&fifth, sizeof fifth, &saved->regs[4]);
#endif
  return fourth == mark && fifth == ~mark;
}

// This program is never attached. User space runs it by a system call whose spare fourth and fifth
// arguments are a mark and its complement, and the program looks for those among the saved
// registers. Returns whether user_registers_of() will work.
SEC("raw_tp")
int locate_user_registers(struct bpf_raw_tracepoint_args* context) {
  if (can_ask_for_user_registers()) return true;
  const u64 mark = context->args[0];
  const char* stack = BPF_CORE_READ((struct task_struct*)bpf_get_current_task(), stack);
  for (u64 size = LEAST_KERNEL_STACK; size <= MOST_KERNEL_STACK; size *= 2) {
    for (u64 padding = 0; padding <= FRED_PADDING; padding += FRED_PADDING) {
      const u64 offset = size - padding - bpf_core_type_size(struct pt_regs);
      if (!has_marked_arguments((const void*)(stack + offset), mark)) continue;
      user_registers_offset = offset;
      return true;
    }
  }
  return false;
}
