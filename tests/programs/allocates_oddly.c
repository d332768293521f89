// Allocations that fail, and allocators' own entry points. argv[1] names the function to run.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "burn.h"

// The compiler may drop an allocation whose result is unused.
static void* used(void* block) {
  __asm__ volatile("" : "+r"(block) : : "memory");
  return block;
}

static void* must_fail(void* block) {
  if (used(block) != NULL) abort();
  return block;
}

KEEP void* keeps(size_t size) { return used(malloc(size)); }

KEEP void refused(void* block, size_t size) {
  void* aligned = NULL;
  must_fail(malloc(size));
  must_fail(calloc(size, 2));
  must_fail(aligned_alloc(64, size));
  must_fail(realloc(block, size));
  if (posix_memalign(&aligned, 64, size) == 0) abort();
  NO_TAIL_CALL();
}

static void fails(void) {
  void* block = keeps(1000);
  void* aligned = NULL;
  refused(block, (size_t)1 << 60);
  must_fail(reallocarray(used(block), (size_t)used((void*)(1UL << 32)), 1UL << 32));
  if (posix_memalign(&aligned, (size_t)used((void*)3), 5000) == 0) abort();
}

KEEP long fills(void) {
  long bytes = 0;
  while (used(malloc(100000)) != NULL) bytes += 100000;
  for (int i = 0; i < 1000; i++) must_fail(malloc(100000));
  return bytes;
}

static void runs_out(void) {
  const struct rlimit limit = {200 << 20, 200 << 20};
  setrlimit(RLIMIT_AS, &limit);
  refused(keeps(1000), (size_t)1 << 30);
  sleep(1);
  dprintf(STDOUT_FILENO, "%ld\n", fills());
}

// Any of the allocators' functions can be called like this.
typedef uintptr_t (*Function)(uintptr_t, uintptr_t, uintptr_t, uintptr_t);

#define CALL(name, a, b, c) \
  ((uintptr_t)used((void*)((Function)dlsym(RTLD_DEFAULT, #name))((uintptr_t)(a), (b), (c), 0)))

// Allocates 18,110 bytes, and leaves 5,010.
KEEP void in_heaps(uintptr_t doomed, uintptr_t lasting) {
  CALL(mi_heap_calloc, doomed, 10, 700);
  CALL(mi_heap_realloc, lasting, CALL(mi_heap_calloc, lasting, 10, 100), 3000);
  CALL(mi_heap_destroy, doomed, 0, 0);
  CALL(mi_free_size, CALL(mi_mallocn, 10, 100, 0), 1000, 0);
  CALL(mi_free_size, CALL(mi_new, 4000, 0, 0), 4000, 0);
  CALL(mi_free_size, CALL(mi_zalloc_small, 100, 0, 0), 100, 0);
  CALL(mi_zalloc_aligned_at, 2000, 256, 16);
  CALL(mi_strdup, "nine long", 0, 0);
}

static void mimalloc(void) { in_heaps(CALL(mi_heap_new, 0, 0, 0), CALL(mi_heap_new, 0, 0, 0)); }

// Allocates 10,010 bytes, and leaves 5,010.
KEEP void jemalloc(void) {
  CALL(sdallocx, CALL(rallocx, CALL(mallocx, 1000, 0, 0), 2000, 0), 2000, 0);
  const uintptr_t block = CALL(mallocx, 1000, 0, 0);
  CALL(xallocx, block, 1010, 0);
  CALL(xallocx, block, 900000, 0);
  CALL(mallocx, 4000, 0, 0);
  CALL(sdallocx, CALL(mallocx, 1000, 0, 0), 1000, 0);
}

KEEP void in_plugin(Function allocate) { used((void*)allocate(7000, 0, 0, 0)); }

// No command line or script names this library, so nothing can foresee it.
static void loads(void) {
  const Function allocate = (Function)dlsym(dlopen("./late/allocator", RTLD_NOW), "mi_malloc");
  sleep(1);
  in_plugin(allocate);
}

// Prints whether the code of memset is as its file has it.
static void checks_memset(void) {
  Dl_info place;
  unsigned char stored[1024];
  const char* code = used((void*)memset);
  free(used(calloc(1, 5000)));
  FILE* library = dladdr(code, &place) ? fopen(place.dli_fname, "rb") : NULL;
  if (library == NULL) abort();
  fseek(library, code - (const char*)place.dli_fbase, SEEK_SET);
  const size_t size = fread(stored, 1, sizeof stored, library);
  fclose(library);
  puts(size > 0 && memcmp(stored, code, size) == 0 ? "untouched" : "probed");
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } ways[] = {{"fails", fails},       {"runs-out", runs_out}, {"mimalloc", mimalloc},
              {"jemalloc", jemalloc}, {"loads", loads},       {"checks-memset", checks_memset}};
  for (size_t i = 0; argc > 1 && i < sizeof ways / sizeof ways[0]; i++) {
    if (strcmp(argv[1], ways[i].name) != 0) continue;
    ways[i].run();
    return 0;
  }
  return 2;
}
