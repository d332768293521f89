// Decides which tasks are being profiled. Every trigger's programs ask about the current task, from
// their own context. The two programs here keep the set of target processes up to date, and run in
// the thread that calls fork or exec.
#pragma once

#include "task.h"

// Holds a bit for each process id. Nothing is cleared at exit, so that a process's last moments
// count; the next fork to use the id decides its bit afresh. With settings.filter_threads, a second
// set of bits follows. It marks the threads that the user named, and the processes that they belong
// to.
struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(map_flags, BPF_F_MMAPABLE);
  __uint(max_entries, PID_LIMIT / 64);
  __type(key, u32);
  __type(value, u64);
} target_bits SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_CGROUP_ARRAY);
  __uint(max_entries, 1);
  __type(key, u32);
  __type(value, u32);
} target_cgroup SEC(".maps");

INLINE bool has_target_bit(u32 pid) {
  const u32 index = pid / 64;
  const u64* word = bpf_map_lookup_elem(&target_bits, &index);
  return word && (*word >> (pid % 64) & 1);
}

INLINE void set_target_bit(u32 pid, bool wanted) {
  const u32 index = pid / 64;
  u64* word = bpf_map_lookup_elem(&target_bits, &index);
  const u64 bit = 1ULL << (pid % 64);
  // Linux 5.10 has no atomic OR, and only one task at a time changes any one bit.
  if (word && ((*word & bit) != 0) != wanted) __sync_fetch_and_add(word, wanted ? bit : -bit);
}

INLINE bool is_narrowed_to_threads(u32 pid) {
  return settings.filter_threads && has_target_bit(PID_LIMIT + pid);
}

// Whether a thread is wanted, given that its process is a target.
INLINE bool is_wanted_thread(struct thread_ids ids) {
  return !is_narrowed_to_threads(ids.pid) ||
         (ids.tid != ids.pid && has_target_bit(PID_LIMIT + ids.tid));
}

// Whether the task's name starts with settings.comm_prefix. User space matches --comm in full; this
// test only spares most other tasks the walk.
VERIFIED_ONCE int name_has_prefix(u64 task) {
  char name[COMM_SIZE];
  BPF_CORE_READ_INTO(&name, (struct task_struct*)task, comm);
  for (int i = 0; i < COMM_SIZE - 1 && settings.comm_prefix[i] != 0; i++) {
    if (name[i] != settings.comm_prefix[i]) return false;
  }
  return true;
}

// Whether the current task's process belongs to the target, ignoring the filters by thread, CPU and
// name. Fills in the task's ids.
INLINE bool is_target_process(struct thread_ids* ids) {
  *ids = current_ids();
  if (ids->pid == 0) return settings.include_idle && (u32)bpf_get_current_pid_tgid() == 0;
  if (ids->pid == settings.excluded_pid) return false;
  if (settings.target_kind == TARGET_PROCESSES) return has_target_bit(ids->pid);
  return settings.target_kind == TARGET_ALL ||
         bpf_current_task_under_cgroup(&target_cgroup, 0) == 1;
}

// Whether the current task, whose process is a target, passes the filters by thread, CPU and name.
INLINE bool passes_filters(struct thread_ids ids) {
  if (!is_wanted_thread(ids)) return false;
  const u32 cpu = bpf_get_smp_processor_id() % MAX_CPUS;
  if (settings.filter_cpus && !(settings.cpus[cpu / 64] >> (cpu % 64) & 1)) return false;
  if (settings.comm_prefix[0] == 0) return true;
  const struct task_struct* task = (const void*)bpf_get_current_task();
  return name_has_prefix((u64)task) || name_has_prefix((u64)BPF_CORE_READ(task, group_leader));
}

// Whether the current task belongs to the target and passes every filter. Fills in the task's ids.
// Every trigger asks this before it takes a stack.
INLINE bool is_target(struct thread_ids* ids) {
  return is_target_process(ids) && passes_filters(*ids);
}

VERIFIED_ONCE int is_under_target_cgroup(u64 task) {
  enum { MAX_CGROUP_DEPTH = 64 };
  const struct cgroup* cgroup = BPF_CORE_READ((struct task_struct*)task, cgroups, dfl_cgrp);
  for (int depth = 0; cgroup && depth < MAX_CGROUP_DEPTH; depth++) {
    if (BPF_CORE_READ(cgroup, kn, id) == settings.cgroup_id) return true;
    cgroup = BPF_CORE_READ(cgroup, self.parent, cgroup);
  }
  return false;
}

// Whether a task that need not be the current one belongs to the target. The filters by CPU and
// name are ignored.
INLINE bool is_wanted_task(const struct task_struct* task, struct thread_ids ids) {
  if (ids.pid == 0 || ids.pid == settings.excluded_pid || BPF_CORE_READ(task, exit_state) != 0) {
    return false;
  }
  if (settings.target_kind == TARGET_PROCESSES) {
    return has_target_bit(ids.pid) && is_wanted_thread(ids);
  }
  return settings.target_kind == TARGET_ALL || is_under_target_cgroup((u64)task);
}

SEC("raw_tp/sched_process_fork")
int follow_fork(struct bpf_raw_tracepoint_args* context) {
  const struct thread_ids child = ids_of((struct task_struct*)context->args[1]);
  if (child.pid == 0) return 0;
  if (settings.filter_threads) set_target_bit(PID_LIMIT + child.tid, false);
  if (child.pid == child.tid) {
    const u32 parent = current_ids().pid;
    set_target_bit(child.pid, has_target_bit(parent) && !is_narrowed_to_threads(parent));
  }
  return 0;
}

// The launched process becomes a target only at its exec, because until then it runs our code
// rather than the user's.
SEC("raw_tp/sched_process_exec")
int follow_launch(void* context) {
  if (current_ids().pid == settings.launched_pid) set_target_bit(settings.launched_pid, true);
  return 0;
}
