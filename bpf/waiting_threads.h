// A thread that was already blocked when the capture started fires no trigger, so this task
// iterator begins its wait. The program runs in the Unspool thread that reads the iterator. It
// can't read another process's memory from there, so it reports the registers, and user space walks
// the stack.
#pragma once

#include "scheduler.h"

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct bpf_iter_meta {
  struct seq_file* seq;
};
struct bpf_iter__task {
  struct bpf_iter_meta* meta;
  struct task_struct* task;
};

#pragma clang attribute pop

// Holds the record being built, which is too large for the BPF stack. One entry is enough, because
// one reader runs the iterator, a task at a time.
struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __uint(key_size, sizeof(u32));
  __uint(value_size, sizeof(struct waiting_thread) + sizeof(struct pt_regs));
} iterator_scratch SEC(".maps");

// The width of `on_cpu` differs between kernels, so it is read as a bit field.
INLINE bool is_on_cpu(const struct task_struct* task) {
  return BPF_CORE_READ_BITFIELD_PROBED(task, on_cpu) != 0;
}

INLINE enum walk_outcome read_user_registers(struct task_struct* task, struct waiting_thread* out) {
  if (!BPF_CORE_READ(task, mm) || (BPF_CORE_READ(task, flags) & PF_KTHREAD)) {
    return WALK_NO_USER_STACK;
  }
  out->thread_pointer = thread_pointer(task);
  struct pt_regs* saved = (void*)(out + 1);
  bpf_probe_read_kernel(saved, sizeof *saved, user_registers_of(task));
  if (!convert_registers(saved, &out->registers)) return WALK_32_BIT;
  return out->registers.value[SP_REGISTER] != 0 ? WALK_HANDED_OFF : WALK_NO_USER_STACK;
}

// The kernel runs this again for a task whose output did not fit, so it must be safe to repeat.
SEC("iter/task")
int find_waiting_thread(struct bpf_iter__task* context) {
  struct task_struct* task = context->task;
  const u32 only_entry = 0;
  struct waiting_thread* out = bpf_map_lookup_elem(&iterator_scratch, &only_entry);
  if (!task || !out) return 0;
  // Copying the pointer through memory makes the verifier see it as a plain number.
  u64 address = 0;
  bpf_probe_read_kernel(&address, sizeof address, &task);
  const struct task_struct* untyped = (const void*)address;
  const struct thread_ids ids = ids_of(untyped);
  if (!is_wanted_task(untyped, ids) || is_on_cpu(untyped)) return 0;

  out->task = address;
  // The stack's key is made even, so that it can't clash with the odd key of a walked stack.
  out->wait =
      (struct wait){.since = bpf_ktime_get_ns(),
                    .stack = mix(0, ids.tid) << 1,
                    .cpu_time = cpu_time_of(address),
                    .pid = ids.pid,
                    .tid = ids.tid,
                    .kind = kind_of_wait(STATE_OF(untyped, BPF_CORE_READ),
                                         BPF_CORE_READ_BITFIELD_PROBED(untyped, in_iowait))};
  bpf_map_update_elem(&waits, &address, &out->wait, BPF_NOEXIST);
  struct wait* wait = bpf_map_lookup_elem(&waits, &address);
  if (!wait || wait->stack != out->wait.stack) return 0;
  // The thread may have got a CPU just before its entry was added, too early for on_switch to end
  // the wait.
  if (is_on_cpu(untyped)) wait->since = 0;

  out->awaited = (struct lock){};
  struct wait_details* details = find_or_add_details(address);
  if (details) {
    if (wait_settings.follows_locks && wait->kind != WAIT_CPU && BPF_CORE_READ(untyped, mm)) {
      out->awaited = futex_awaited(user_registers_of(task));
    }
    details->awaited = out->awaited;
    details->throttled = time_throttled(address);
  }

  BPF_CORE_READ_INTO(&out->comm, untyped, comm);
  const long bytes = bpf_get_task_stack(task, out->kernel_frames, sizeof out->kernel_frames, 0);
  out->kernel_frame_count = bytes > 0 ? (u64)bytes / sizeof(u64) : 0;
  out->outcome = read_user_registers(task, out);
  bpf_seq_write(context->meta->seq, out, sizeof *out);
  return 0;
}
