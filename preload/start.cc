// The sampler is a library that Unspool preloads into a command. It passes every allocation on to
// the program's own allocator, and fires a probe for the few that it samples. Functions that stand
// in for the C library's have no object to belong to, so unlike the rest of Unspool it has globals.

#include <dlfcn.h>

#include <cstring>

#include "preload/allocator_hooks.h"
#include "preload/next.h"
#include "preload/python.h"

namespace unspool::preload {
namespace {

void free_before_start(void* block) {
  if (is_ready()) next.free(block);
}

template <class Function>
void find(Function& function, const char* name) {
  function = reinterpret_cast<Function>(dlsym(RTLD_NEXT, name));
}

// Our file's name ends in the interval, as in "libunspool_sampler-BUILD-4096.so". That leaves
// LD_PRELOAD the only variable that has to reach each process.
uint64_t interval_in(const char* path) {
  const char* dash = strrchr(path, '-');
  uint64_t interval = 0;
  for (const char* at = dash != nullptr ? dash + 1 : ""; *at >= '0' && *at <= '9'; ++at) {
    interval = (10 * interval) + (*at - '0');
  }
  return interval;
}

__attribute__((constructor)) void on_load() {
  if (!is_ready()) return;
  hook_allocators_own_functions();
  hook_python();
}

}  // namespace

constinit Next next{.free = free_before_start};

bool start() {
  if (next.is_starting) return false;
  next.is_starting = true;
  find(next.malloc, "malloc");
  find(next.free, "free");
  find(next.calloc, "calloc");
  find(next.realloc, "realloc");
  find(next.aligned_alloc, "aligned_alloc");
  find(next.memalign, "memalign");
  find(next.posix_memalign, "posix_memalign");
  find(next.valloc, "valloc");
  find(next.mmap, "mmap");
  find(next.munmap, "munmap");
  find(next.mremap, "mremap");
  find(next.execve, "execve");
  find(next.execvpe, "execvpe");
  find(next.posix_spawn, "posix_spawn");
  find(next.posix_spawnp, "posix_spawnp");
  for_each_object([](const LoadedObject& object) {
    if (object.holds(reinterpret_cast<uintptr_t>(next.malloc))) next.allocator = object;
  });
  Dl_info own{};
  next.own_path = dladdr(&next, &own) != 0 ? own.dli_fname : "";
  next.fixed_interval = interval_in(next.own_path);
  next.has_started = true;
  return true;
}

// AddressSanitizer would otherwise end a program that has any library loaded ahead of its own.
// NOLINTNEXTLINE(*-identifier-naming)
EXPORTED const char* __asan_default_options() { return "verify_asan_link_order=0"; }

}  // namespace unspool::preload
