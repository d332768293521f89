// The steps that every hook is made of. They are all inlined, so that a probe fires in the hook
// itself and a stack ends in a function that has the allocator's name.
#pragma once

#include <sys/sdt.h>

#include "preload/address_set.h"
#include "preload/byte_picker.h"
#include "preload/next.h"

namespace unspool::preload {

struct Thread {
  BytePicker picker;
  uint64_t interval;
  uint64_t sampled_at;     // In ticks().
  uintptr_t default_heap;  // Zero unless the thread has given mimalloc one.
};

extern HIDDEN constinit thread_local Thread this_thread;
extern HIDDEN AddressSet sampled_blocks;

// Reads the processor's own clock, since the program may have replaced clock_gettime.
ALWAYS_INLINE uint64_t ticks() {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  return __builtin_arm_rsr64("cntvct_el0");
#endif
}

uint64_t weigh_slowly(uint64_t size);
// Sets the thread's interval by what the sample that began at `began` has cost.
void keep_pace(uint64_t began);

// Returns the bytes that the block stands for, or zero if it is not sampled.
ALWAYS_INLINE uint64_t weigh(uint64_t size) {
  return this_thread.picker.passes_over(size) ? 0 : weigh_slowly(size);
}

ALWAYS_INLINE void report_block(void* block, uint64_t size, uint64_t weight,
                                uintptr_t heap = this_thread.default_heap) {
  if (weight == 0 || block == nullptr) return;
  const uint64_t began = ticks();
  sampled_blocks.insert(reinterpret_cast<uintptr_t>(block));
  STAP_PROBE3(otel_memory, alloc, block, size, weight);
  if (heap != 0) STAP_PROBE2(unspool, in_heap, block, heap);
  keep_pace(began);
}

ALWAYS_INLINE bool may_be_sampled(void* block) {
  return __builtin_expect(sampled_blocks.may_hold(reinterpret_cast<uintptr_t>(block)), false);
}

// Returns whether the block was sampled. Call it before the block is freed, since another thread
// may be given the address at once.
ALWAYS_INLINE bool report_free(void* block) {
  if (!may_be_sampled(block) || !sampled_blocks.remove(reinterpret_cast<uintptr_t>(block))) {
    return false;
  }
  STAP_PROBE1(otel_memory, free, block);
  return true;
}

// Takes back report_free(), when a block could not be resized.
ALWAYS_INLINE void report_kept(void* block) {
  sampled_blocks.insert(reinterpret_cast<uintptr_t>(block));
  STAP_PROBE1(unspool, kept, block);
}

// Makes a call that may itself call our hooks, as musl's calloc calls malloc. Those sample nothing.
// The call must not throw.
template <class Call>
ALWAYS_INLINE auto unsampled(Call call) {
  const uint64_t countdown = this_thread.picker.countdown;
  this_thread.picker.countdown = UINT64_MAX;
  const auto result = call();
  this_thread.picker.countdown = countdown;
  return result;
}

ALWAYS_INLINE bool is_unsampled() { return this_thread.picker.countdown > INT64_MAX; }

template <class Allocate>
ALWAYS_INLINE void* allocate_with(uint64_t size, Allocate allocate) {
  const uint64_t weight = weigh(size);
  void* block = unsampled(allocate);
  report_block(block, size, weight);
  return block;
}

template <class Resize>
ALWAYS_INLINE void* resize_with(void* old, uint64_t size, Resize resize) {
  const bool was_sampled = report_free(old);
  void* block = allocate_with(size, resize);
  if (was_sampled && block == nullptr && size != 0) report_kept(old);
  return block;
}

// A product that overflows must not come out as zero, which would mean a request to free.
ALWAYS_INLINE uint64_t times(uint64_t count, uint64_t size) {
  uint64_t product = 0;
  return __builtin_mul_overflow(count, size, &product) ? UINT64_MAX : product;
}

}  // namespace unspool::preload
