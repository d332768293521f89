// The fixed-width types of BPF C, and libbpf's helpers.
#pragma once

#include <linux/types.h>

#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <stdbool.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s8 s8;
typedef __s16 s16;
typedef __s32 s32;
typedef __s64 s64;

#define INLINE static inline __attribute__((always_inline))

// The verifier checks a global function once, however often it is called, so loops of calls to
// them nest to any length on kernels without bpf_loop. They take and return scalars only.
#define VERIFIED_ONCE __attribute__((noinline))

// Goes before a loop whose copies would only lengthen the program, and so its loading.
#define NOT_UNROLLED _Pragma("nounroll")

// The verifier allows little to be done with a pointer, but forgets that it was one once it has
// been through a map's memory, which `scratch` must be.
INLINE u64 as_number(const void* pointer, u64* scratch) {
  *(volatile u64*)scratch = (u64)pointer;
  return *(volatile u64*)scratch;
}

// Hides what the compiler knows of a value, so that it keeps a bounds check the verifier needs.
#define OPAQUE(value) asm volatile("" : "+r"(value))
