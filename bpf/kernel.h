// Declares the kernel's types for all our programs, with only the fields that we read. CO-RE finds
// their real offsets when the programs are loaded.
#pragma once

#include "abi.h"

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct ns_common {
  unsigned int inum;
};
struct pid_namespace {
  struct ns_common ns;
};
struct upid {
  int nr;
  struct pid_namespace* ns;
};
struct pid {
  unsigned int level;
  struct upid numbers[1];
};

struct xol_area {
  unsigned long vaddr;
};
struct uprobes_state {
  struct xol_area* xol_area;
};
struct inode {
  long long i_size;
};
struct file {
  struct inode* f_inode;
};
struct rw_semaphore {};
struct mm_struct {
  struct rw_semaphore mmap_lock;
  unsigned long start_code;
  unsigned long end_code;
  struct file* exe_file;
  unsigned long start_stack;
  unsigned long total_vm;
  unsigned long data_vm;
  struct uprobes_state uprobes_state;
};

struct rlimit {
  unsigned long rlim_cur;
  unsigned long rlim_max;
};
struct signal_struct {
  struct rlimit rlim[16];
  struct mm_struct* oom_mm;
};
struct sigaction {
  void* sa_handler;
};
struct k_sigaction {
  struct sigaction sa;
};

struct return_instance {
  unsigned long stack;
  unsigned long orig_ret_vaddr;
  bool chained;
  struct return_instance* next;
};
struct uprobe_task {
  unsigned long vaddr;
  unsigned long xol_vaddr;
  struct return_instance* return_instances;
};

struct kernfs_node {
  u64 id;
};
struct cgroup_subsys_state {
  struct cgroup* cgroup;
  struct cgroup_subsys_state* parent;
};
struct cgroup {
  struct cgroup_subsys_state self;
  struct kernfs_node* kn;
};
struct css_set {
  struct cgroup* dfl_cgrp;
};

struct cfs_bandwidth {
  u64 throttled_time;
};
struct task_group {
  struct task_group* parent;
  struct cfs_bandwidth cfs_bandwidth;
};

struct sched_entity {
  u64 sum_exec_runtime;
};

struct thread_struct {
#if UNSPOOL_X86
  unsigned long fsbase;
#else
  struct {
    unsigned long tp_value;
  } uw;
#endif
};

struct task_struct {
  void* stack;
  unsigned int flags;
  unsigned int __state;
  int exit_state;
  int on_cpu;
  unsigned int in_execve : 1;
  unsigned int in_iowait : 1;
  int pid;
  int tgid;
  struct mm_struct* mm;
  struct signal_struct* signal;
  struct task_struct* group_leader;
  struct pid* thread_pid;
  struct css_set* cgroups;
  struct sched_entity se;
  struct task_group* sched_task_group;
  u64 start_time;
  u64 self_exec_id;
  char comm[COMM_SIZE];
  unsigned long sas_ss_sp;
  unsigned long sas_ss_size;
  struct uprobe_task* utask;
  struct thread_struct thread;
};

struct vm_unmapped_area_info {
  unsigned long length;
};

#pragma clang attribute pop

enum { PF_KTHREAD = 0x00200000 };

// The start of pt_regs, which is fixed by the user ABI.
#if UNSPOOL_X86
struct pt_regs {
  u64 r15, r14, r13, r12, bp, bx, r11, r10, r9, r8, ax, cx, dx, si, di;
  u64 orig_ax, ip, cs, flags, sp, ss;
};
#define PROGRAM_COUNTER(registers) ((registers)->ip)
#else
struct pt_regs {
  u64 regs[31], sp, pc, pstate;
};
#define PROGRAM_COUNTER(registers) ((registers)->pc)
#endif
