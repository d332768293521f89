// Helpers that read a task's fields, its ids in our PID namespace, and its user registers. All our
// programs use them, from any context.
#pragma once

#include "kernel.h"

const volatile struct settings settings SEC(".rodata.settings") = {};

// Reads a field by a direct load where it can. That costs far less than a helper call, but needs
// the kernel's own BTF and Linux 5.11. Use READ only on current_task() and on pointers reached from
// that.
#define READ(pointer, field) \
  (settings.typed_pointers ? (pointer)->field : BPF_CORE_READ(pointer, field))
#define READ_BITS(pointer, field)                                   \
  (settings.typed_pointers ? BPF_CORE_READ_BITFIELD(pointer, field) \
                           : BPF_CORE_READ_BITFIELD_PROBED(pointer, field))

INLINE struct task_struct* current_task(void) {
  return settings.typed_pointers ? bpf_get_current_task_btf()
                                 : (struct task_struct*)bpf_get_current_task();
}

// Returns the word at `address` in user memory, or zero if it can't be read.
INLINE u64 user_word(u64 address) {
  u64 word = 0;
  bpf_probe_read_user(&word, sizeof word, (const void*)address);
  return word;
}

enum { MAX_PID_NAMESPACE_LEVEL = 32 };

// Returns the id that the task at address `task` has in our PID namespace, or zero if it can't be
// seen from there.
VERIFIED_ONCE int id_in_our_namespace(u64 task) {
  const struct pid* pid = BPF_CORE_READ((struct task_struct*)task, thread_pid);
  const u32 levels = BPF_CORE_READ(pid, level);
  const char* numbers = (const char*)pid + bpf_core_field_offset(struct pid, numbers);
  for (u32 level = 1; level <= MAX_PID_NAMESPACE_LEVEL && level <= levels; level++) {
    const struct upid* id = (const void*)(numbers + (u64)level * bpf_core_type_size(struct upid));
    if (BPF_CORE_READ(id, ns, ns.inum) == settings.pid_namespace) return BPF_CORE_READ(id, nr);
  }
  return 0;
}

struct thread_ids {
  u32 pid;
  u32 tid;
};

// `task` must be an untyped pointer, as a raw tracepoint's arguments are.
INLINE struct thread_ids ids_of(const struct task_struct* task) {
  if (settings.pid_namespace == 0) {
    return (struct thread_ids){BPF_CORE_READ(task, tgid), BPF_CORE_READ(task, pid)};
  }
  return (struct thread_ids){id_in_our_namespace((u64)BPF_CORE_READ(task, group_leader)),
                             id_in_our_namespace((u64)task)};
}

// Returns the two ids as bpf_get_current_pid_tgid does.
VERIFIED_ONCE u64 current_ids_in_our_namespace(void) {
  struct bpf_pidns_info own;
  // The helper is far quicker, but fails for a task in a namespace that is nested in ours.
  if (bpf_get_ns_current_pid_tgid(settings.namespace_device, settings.pid_namespace, &own,
                                  sizeof own) == 0) {
    return (u64)own.tgid << 32 | own.pid;
  }
  const struct thread_ids ids = ids_of((struct task_struct*)bpf_get_current_task());
  return (u64)ids.pid << 32 | ids.tid;
}

INLINE struct thread_ids current_ids(void) {
  if (settings.pid_namespace != 0) {
    const u64 ids = current_ids_in_our_namespace();
    return (struct thread_ids){ids >> 32, ids};
  }
  const u64 both = bpf_get_current_pid_tgid();
  return (struct thread_ids){both >> 32, both};
}

INLINE bool can_ask_for_user_registers(void) {
  return settings.typed_pointers &&
         bpf_core_enum_value_exists(enum bpf_func_id, BPF_FUNC_task_pt_regs);
}

// The offset of the saved user registers from the start of a kernel stack. saved_registers.h
// measures it on kernels that lack bpf_task_pt_regs.
u64 user_registers_offset SEC(".data.registers") = 0;

// Returns where the kernel saved a task's registers when the task last left user mode. If
// settings.typed_pointers is set, `task` must be a typed pointer.
INLINE const struct pt_regs* user_registers_of(struct task_struct* task) {
  if (can_ask_for_user_registers()) return (const void*)bpf_task_pt_regs(task);
  const char* stack = BPF_CORE_READ(task, stack);
  return (const void*)(stack + user_registers_offset);
}

INLINE bool is_user_mode(const struct pt_regs* saved) {
#if UNSPOOL_X86
  return (saved->cs & 3) != 0;
#else
  return (saved->pstate & 15) == 0;
#endif
}

// Copies `saved` into `registers`, in DWARF's order. Returns false if the registers are those of a
// 32-bit program.
INLINE bool convert_registers(const struct pt_regs* saved, struct registers* registers) {
  registers->known = ALL_REGISTERS;
  registers->interrupted = 1;
#if UNSPOOL_X86
  const u64 values[] = {saved->ax,  saved->dx,  saved->cx,  saved->bx,  saved->si,  saved->di,
                        saved->bp,  saved->sp,  saved->r8,  saved->r9,  saved->r10, saved->r11,
                        saved->r12, saved->r13, saved->r14, saved->r15, saved->ip};
#pragma unroll
  for (int number = 0; number <= PC_REGISTER; number++) registers->value[number] = values[number];
  enum { USER_32_BIT_CODE_SEGMENT = 0x23 };
  return (u16)saved->cs != USER_32_BIT_CODE_SEGMENT;
#else
  __builtin_memcpy(registers->value, saved, sizeof registers->value);
  enum { PSTATE_32_BIT = 0x10 };
  return (saved->pstate & PSTATE_32_BIT) == 0;
#endif
}

INLINE u64 thread_pointer(struct task_struct* task) {
#if UNSPOOL_X86
  return READ(task, thread.fsbase);
#else
  return READ(task, thread.uw.tp_value);
#endif
}

// Differs between any two address spaces that one process id has had.
INLINE u64 address_space_id(struct task_struct* task) {
  struct task_struct* leader = READ(task, group_leader);
  return READ(leader, start_time) + READ(task, self_exec_id);
}
