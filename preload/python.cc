#include "preload/python.h"

#include "preload/sampling.h"

namespace unspool::preload {

// These are CPython's PyMemAllocatorDomain, PyMemAllocatorEx and PyObjectArenaAllocator, which have
// not changed since 3.5.
enum Domain : int { kRawDomain, kMemoryDomain, kObjectDomain };

struct PythonAllocator {
  void* context;
  void* (*malloc)(void*, size_t);
  void* (*calloc)(void*, size_t, size_t);
  void* (*realloc)(void*, void*, size_t);
  void (*free)(void*, void*);
};

struct ArenaAllocator {
  void* context;
  void* (*allocate)(void*, size_t);
  void (*free)(void*, void*, size_t);
};

// NOLINTBEGIN(*-identifier-naming)
EXPORTED __attribute__((weak)) void PyMem_GetAllocator(Domain, PythonAllocator*);
EXPORTED __attribute__((weak)) void PyMem_SetAllocator(Domain, PythonAllocator*);
EXPORTED __attribute__((weak)) void PyObject_GetArenaAllocator(ArenaAllocator*);
EXPORTED __attribute__((weak)) void PyObject_SetArenaAllocator(ArenaAllocator*);
// NOLINTEND(*-identifier-naming)

}  // namespace unspool::preload

using namespace unspool::preload;

// These are in no namespace of ours, because their names end the stacks that users see.
namespace {

constexpr size_t kLargestSmallObject = 512;

constinit std::array<PythonAllocator, 3> wrapped{};  // By domain.
constinit ArenaAllocator wrapped_arenas{};

NEVER_INLINE void* python_alloc(void* context, size_t size, const PythonAllocator& allocator) {
  return allocate_with(size, [&] { return allocator.malloc(context, size); });
}

// CPython passes a larger request on to malloc, which must not count it again.
template <Domain kDomain>
void* python_malloc(void* context, size_t size) {
  const bool passes = size <= kLargestSmallObject && this_thread.picker.passes_over(size);
  return passes ? wrapped[kDomain].malloc(context, size)
                : python_alloc(context, size, wrapped[kDomain]);
}

template <Domain kDomain>
void* python_calloc(void* context, size_t count, size_t size) {
  return allocate_with(times(count, size),
                       [&] { return wrapped[kDomain].calloc(context, count, size); });
}

template <Domain kDomain>
void* python_realloc(void* context, void* old, size_t size) {
  return resize_with(old, size, [&] { return wrapped[kDomain].realloc(context, old, size); });
}

NEVER_INLINE void free_sampled(void* context, void* block, const PythonAllocator& allocator) {
  report_free(block);
  allocator.free(context, block);
}

template <Domain kDomain>
void python_free(void* context, void* block) {
  if (may_be_sampled(block)) return free_sampled(context, block, wrapped[kDomain]);
  wrapped[kDomain].free(context, block);
}

// The objects are counted, so the arenas that hold them must not be.
void* allocate_arena(void* context, size_t size) {
  return unsampled([&] { return wrapped_arenas.allocate(context, size); });
}

void free_arena(void* context, void* arena, size_t size) {
  unsampled([&] {
    wrapped_arenas.free(context, arena, size);
    return true;
  });
}

template <Domain kDomain>
void wrap() {
  PyMem_GetAllocator(kDomain, &wrapped[kDomain]);
  // A build without an allocator of its own passes everything on to malloc.
  if (wrapped[kDomain].malloc == wrapped[kRawDomain].malloc) return;
  PythonAllocator hooks{wrapped[kDomain].context, python_malloc<kDomain>, python_calloc<kDomain>,
                        python_realloc<kDomain>, python_free<kDomain>};
  PyMem_SetAllocator(kDomain, &hooks);
}

}  // namespace

void unspool::preload::hook_python() {
  if (PyMem_GetAllocator == nullptr || PyObject_GetArenaAllocator == nullptr) return;
  PyMem_GetAllocator(kRawDomain, &wrapped[kRawDomain]);
  wrap<kMemoryDomain>();
  wrap<kObjectDomain>();
  PyObject_GetArenaAllocator(&wrapped_arenas);
  ArenaAllocator hooks{wrapped_arenas.context, allocate_arena, free_arena};
  PyObject_SetArenaAllocator(&hooks);
}
