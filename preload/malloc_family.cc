// Stands in for the functions that every allocator has. Others, such as strdup, reallocarray and
// libstdc++'s operator new, call these.

#include <cerrno>

#include "preload/sampling.h"

using namespace unspool::preload;

// The rare paths are functions of their own, so that the usual ones save no registers. A stack ends
// in the first, and a name with this suffix is shown as malloc's.
NEVER_INLINE static void* sample_malloc(size_t size) __asm__("malloc.cold");
static void* sample_malloc(size_t size) {
  if (!is_ready()) return nullptr;
  const uint64_t weight = weigh_slowly(size);
  void* block = next.malloc(size);
  report_block(block, size, weight);
  return block;
}

NEVER_INLINE static void free_sampled(void* block) {
  report_free(block);
  next.free(block);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

// A thread's first call never passes, so the library has started by the time that one does.
EXPORTED void* malloc(size_t size) noexcept {
  return this_thread.picker.passes_over(size) ? next.malloc(size) : sample_malloc(size);
}

EXPORTED void free(void* block) noexcept {
  return may_be_sampled(block) ? free_sampled(block) : next.free(block);
}

EXPORTED void* calloc(size_t count, size_t size) noexcept {
  if (!is_ready()) return nullptr;
  return allocate_with(times(count, size), [&] { return next.calloc(count, size); });
}

EXPORTED void* realloc(void* old, size_t size) noexcept {
  if (!is_ready()) return nullptr;
  return resize_with(old, size, [&] { return next.realloc(old, size); });
}

EXPORTED void* aligned_alloc(size_t alignment, size_t size) noexcept {
  if (!is_ready()) return nullptr;
  return allocate_with(size, [&] { return next.aligned_alloc(alignment, size); });
}

EXPORTED void* memalign(size_t alignment, size_t size) noexcept {
  if (!is_ready()) return nullptr;
  return allocate_with(size, [&] { return next.memalign(alignment, size); });
}

EXPORTED void* valloc(size_t size) noexcept {
  if (!is_ready()) return nullptr;
  return allocate_with(size, [&] { return next.valloc(size); });
}

EXPORTED int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
  if (!is_ready()) return ENOMEM;
  int failure = 0;
  allocate_with(size, [&] {
    failure = next.posix_memalign(block, alignment, size);
    return failure == 0 ? *block : nullptr;
  });
  return failure;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
