// Undoes, in a walk's own registers, what uprobes (ours or anyone's) do to a thread's program
// counter and return addresses. This code runs as part of a walk, in the context of the thread
// being walked.
#pragma once

#include "slot.h"

INLINE bool is_breakpoint(u64 address) {
  u32 instruction = 0;
  bpf_probe_read_user(&instruction, UNSPOOL_X86 ? 1 : 4, (const void*)address);
  return instruction == (UNSPOOL_X86 ? 0xcc : 0xd42000a0);  // int3, or brk #5
}

VERIFIED_ONCE int undo_uprobes(u32 slot_id) {
  struct slot* slot = slot_by_id(slot_id);
  if (!slot) return 0;
  const struct task_struct* task = (const void*)bpf_get_current_task();
  const struct uprobe_task* uprobes = BPF_CORE_READ(task, utask);

  // The kernel runs a probed instruction from a copy, so a program counter in the copy is mapped
  // back to the original. While the kernel is still handling the trap, x86 reports the address
  // after the breakpoint.
  enum { COPY_SIZE = UNSPOOL_X86 ? 128 : 8 };
  u64* pc = &slot->frame.registers.value[PC_REGISTER];
  const u64 into_copy = *pc - BPF_CORE_READ(uprobes, xol_vaddr);
  if (into_copy < COPY_SIZE) {
    *pc = BPF_CORE_READ(uprobes, vaddr) + into_copy;
  } else if (UNSPOOL_X86 && slot->record.kernel_frames > 0 && is_breakpoint(*pc - 1) &&
             !is_breakpoint(*pc)) {
    *pc -= 1;
  }

  const struct return_instance* hijack = BPF_CORE_READ(uprobes, return_instances);
  if (!hijack) return 0;
  struct hijacked_returns* hijacked = &slot->hijacked;
  // The trampoline's address may need more than 48 bits, but it is compared with return addresses
  // that have been cut to 48.
  hijacked->trampoline = without_signature(BPF_CORE_READ(task, mm, uprobes_state.xol_area, vaddr));
  for (int i = 0; hijack && i < MAX_HIJACKED_RETURNS; i++) {
    // Two kinds of entry are skipped. A chained entry is a tail call, which shares its caller's
    // return address. An entry below the stack pointer was left behind by longjmp.
    const bool is_live =
        !BPF_CORE_READ(hijack, chained) && BPF_CORE_READ(hijack, stack) >= slot->first_sp;
    hijacked->original[hijacked->count % MAX_HIJACKED_RETURNS] =
        BPF_CORE_READ(hijack, orig_ret_vaddr);
    hijacked->count += is_live;
    hijack = BPF_CORE_READ(hijack, next);
  }
  return 0;
}

INLINE void restore_return_address(struct slot* slot) {
  u64* pc = &slot->frame.registers.value[PC_REGISTER];
  struct hijacked_returns* hijacked = &slot->hijacked;
  if (*pc == hijacked->trampoline && hijacked->used < hijacked->count) {
    *pc = without_signature(hijacked->original[hijacked->used++ % MAX_HIJACKED_RETURNS]);
  }
}
