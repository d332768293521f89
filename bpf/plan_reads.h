// How a fetch plan reads memory. Both functions answer as the BPF helpers of like names do.
#pragma once

#ifdef __cplusplus

#include <cstdint>

// A test that runs plans in user space links its own.
long plan_read(void* to, uint32_t size, uint64_t address, int in_kernel);
long plan_read_text(void* to, uint32_t size, uint64_t address, int in_kernel);

#else

#include "types.h"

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

#endif
