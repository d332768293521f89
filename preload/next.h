#pragma once

#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

#include "preload/loaded_object.h"

#define EXPORTED extern "C" __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))
#define NEVER_INLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))

namespace unspool::preload {

// The functions that the program would be calling if we were not loaded, and what we know of
// ourselves. start() fills it in, and nothing changes it afterwards.
struct Next {
  // It comes first because Unspool reads it, to learn which allocator we sample.
  decltype(&::malloc) malloc;
  void (*free)(void*);
  decltype(&::calloc) calloc;
  decltype(&::realloc) realloc;
  decltype(&::aligned_alloc) aligned_alloc;
  decltype(&::aligned_alloc) memalign;
  decltype(&::posix_memalign) posix_memalign;
  decltype(&::valloc) valloc;
  decltype(&::mmap) mmap;
  decltype(&::munmap) munmap;
  decltype(&::mremap) mremap;
  decltype(&::execve) execve;
  decltype(&::execvpe) execvpe;
  decltype(&::posix_spawn) posix_spawn;
  decltype(&::posix_spawnp) posix_spawnp;

  LoadedObject allocator;  // The object that holds `malloc`.
  const char* own_path;
  uint64_t fixed_interval;  // Zero if the interval is to follow the pace of allocation.
  bool is_starting;
  bool has_started;
};

extern HIDDEN Next next __asm__("unspool_next");

// Returns false to a call that comes from within start() itself, which must then fail. Before glibc
// 2.34 dlsym calls calloc, and copes with a failure.
bool start();

// The loader and other libraries allocate before our constructor has run.
ALWAYS_INLINE bool is_ready() { return next.has_started || start(); }

}  // namespace unspool::preload
