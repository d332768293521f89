// What a fetch plan asks of the machine that it runs on. The two functions that read memory answer
// as the BPF helpers of like names do.
#pragma once

#ifdef __cplusplus

#include <cstdint>

// A test that runs plans in user space links its own.
long plan_read(void* to, uint32_t size, uint64_t address, int in_kernel);
long plan_read_text(void* to, uint32_t size, uint64_t address, int in_kernel);
uint64_t plan_table_row(uint32_t step);
uint64_t plan_thread_pointer();
uint64_t plan_now();

#else

#include "plan.h"
#include "task.h"

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, u32);
  __type(value, struct plan_step);
} plan_steps SEC(".maps");

INLINE long plan_read(void* to, u32 size, u64 address, int in_kernel) {
  if (!in_kernel) return bpf_probe_read_user(to, size, (const void*)address);
  long status = bpf_probe_read_kernel(to, size, (const void*)address);
  OPAQUE(status);  // Otherwise the compiler may merge the two calls into one indirect call.
  return status;
}

INLINE long plan_read_text(void* to, u32 size, u64 address, int in_kernel) {
  if (!in_kernel) return bpf_probe_read_user_str(to, size, (const void*)address);
  long status = bpf_probe_read_kernel_str(to, size, (const void*)address);
  OPAQUE(status);
  return status;
}

VERIFIED_ONCE u64 plan_table_row(u32 step) {
  const struct plan_step* row = bpf_map_lookup_elem(&plan_steps, &step);
  return row ? row->number : 0;
}

INLINE u64 plan_thread_pointer(void) { return thread_pointer(current_task()); }

INLINE u64 plan_now(void) { return bpf_ktime_get_ns(); }

#endif
