// Bounds what breakpoints in the allocator cost a running process. Each hit is charged to a budget,
// and when that is spent, user space takes the breakpoints out for a while. It scales up what they
// saw by how much of its own work the process got done meanwhile, which the timer here measures.
#pragma once

#include "block_records.h"

struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 1);
  __type(key, u32);
  __type(value, struct breakpoint_budget);
} budgets SEC(".maps");

// The addresses at which threads have lately entered or left a trap, each at a place that its hash
// decides.
enum { TRAP_PLACE_BITS = 10 };
u64 trap_places[1 << TRAP_PLACE_BITS] SEC(".data.trap_places") = {};

INLINE u64* trap_place(u64 address) {
  u64 index = mix(0, address) >> (64 - TRAP_PLACE_BITS);
  OPAQUE(index);
  return &trap_places[index % (1 << TRAP_PLACE_BITS)];
}

// Charges a hit to the current process, and returns its block_origin. `resumes_at` is where the
// thread goes on from if the probe is on a return.
VERIFIED_ONCE int charge_hit(u32 pid, u32 channel, u64 pc, u64 resumes_at) {
  if (!memory_settings.has_budgets) return FROM_BREAKPOINT;
  const u32 key = budget_key(pid, channel);
  struct breakpoint_budget* budget = bpf_map_lookup_elem(&budgets, &key);
  if (!budget) {
    const struct breakpoint_budget fresh = {.charge = FIRST_CHARGE, .origin = FROM_BREAKPOINT};
    bpf_map_update_elem(&budgets, &key, &fresh, BPF_NOEXIST);
    budget = bpf_map_lookup_elem(&budgets, &key);
    if (!budget) return FROM_SHUT_BREAKPOINT;
  }
  const u64 now = bpf_ktime_get_ns();
  if (budget->paid_until < now) budget->paid_until = now;
  __sync_fetch_and_add(&budget->paid_until, budget->charge);
  const u32 origin = budget->origin;
  if (origin == FROM_METERED_BREAKPOINT) {
    __sync_fetch_and_add(&budget->hits, 1);
    *trap_place(pc) = pc;
    *trap_place(resumes_at) = resumes_at;
  }
  if (origin == FROM_SHUT_BREAKPOINT || budget->is_spent ||
      budget->paid_until < now + BUDGET_CREDIT) {
    return origin;
  }
  // A rest can be scaled only from a recent metering. Without one, nothing may go unseen yet.
  enum { SECOND = 1000000000 };
  const bool can_rest = origin == FROM_METERED_BREAKPOINT || now < budget->metered_at + SECOND;
  struct block_record spent = {new_header(RECORD_BUDGET_SPENT, TRIGGER_MEMORY, current_ids()),
                               .address = channel,
                               .origin = can_rest ? FROM_SHUT_BREAKPOINT : origin};
  // If the ring is full, a later hit tries again.
  if (!emit(&spent, sizeof spent, true)) return origin;
  budget->is_spent = true;
  budget->origin = spent.origin;
  return origin;
}

// The kernel handles much of a trap with interrupts off, and a tick that falls there is delivered
// at the instruction after the probed one. So a thread is in a trap, or has only just left one, if
// it is in the kernel's copy of a probed instruction or at most an instruction past a probe.
VERIFIED_ONCE int is_in_trap(void) {
  enum { COPY_SIZE = 128, LONGEST_PROBED_INSTRUCTION = UNSPOOL_X86 ? 7 : 4 };
  u64 pc = 0;
  bpf_probe_read_kernel(&pc, sizeof pc, &PROGRAM_COUNTER(user_registers_of(current_task())));
  const struct task_struct* task = (const void*)bpf_get_current_task();
  if (bpf_core_field_exists(task->utask) &&
      pc - BPF_CORE_READ(task, utask, xol_vaddr) < COPY_SIZE) {
    return true;
  }
  for (u64 back = 0; back <= LONGEST_PROBED_INSTRUCTION; back++) {
    if (*trap_place(pc - back) == pc - back) return true;
  }
  return false;
}

// Runs on a timer in each thread of a process whose breakpoints have just been put back.
INLINE int meter_progress(u32 channel) {
  const u32 key = budget_key(current_ids().pid, channel);
  struct breakpoint_budget* budget = bpf_map_lookup_elem(&budgets, &key);
  if (!budget || budget->origin != FROM_METERED_BREAKPOINT) return 0;
  __sync_fetch_and_add(&budget->ticks, 1);
  __sync_fetch_and_add(&budget->own_ticks, !is_in_trap());
  if (budget->ticks >= METERED_TICKS && budget->origin == FROM_METERED_BREAKPOINT) {
    budget->origin = FROM_BREAKPOINT;
    budget->metered_at = bpf_ktime_get_ns();
  }
  return 0;
}

SEC("perf_event")
int meter_for_blocks(void* context) { return meter_progress(CHANNEL_BLOCKS); }

SEC("perf_event")
int meter_for_mappings(void* context) { return meter_progress(CHANNEL_MAPPINGS); }
