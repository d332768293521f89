// Ways to get memory that a sampler must follow. argv[1] names the function to run.
#define _GNU_SOURCE
#include <fenv.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

enum { MIB = 1 << 20, ROUNDS = 64, SHARE = 8 * MIB };

static void* used(void* block) {
  __asm__ volatile("" : "+r"(block) : : "memory");
  return block;
}

static void* handed_over[SHARE / 4096];

KEEP void crumbs(void) {
  for (int i = 0; i < SHARE / 256; i++) free(used(malloc(256)));
}

KEEP void pages(void) {
  for (int i = 0; i < SHARE / 65536; i++) used(malloc(65536));
}

KEEP void for_others(void) {
  for (int i = 0; i < SHARE / 4096; i++) handed_over[i] = used(calloc(1, 4096));
}

static void* frees(void* unused) {
  for (int i = 0; i < SHARE / 4096; i++) free(handed_over[i]);
  return unused;
}

// Each of three sites asks for 512 MiB, half of it in a child. Only `pages` never frees.
static void rotates(void) {
  const pid_t child = fork();
  for (int round = 0; round < ROUNDS / 2; round++) {
    crumbs();
    pages();
    for_others();
    pthread_t thread;
    pthread_create(&thread, NULL, frees, NULL);
    pthread_join(thread, NULL);
  }
  if (child != 0) wait(NULL);
}

static char* map(size_t size, int rights) {
  return mmap(NULL, size, rights, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

// Maps 64 MiB, and leaves 40.
KEEP void with_holes(void) {
  char* start = map(64 * MIB, PROT_READ | PROT_WRITE);
  munmap(start + (8 * MIB), 16 * MIB);
  used(
      mmap(start + (56 * MIB), 8 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
}

// Maps 20 MiB, and leaves 30.
KEEP void grown(void) {
  used(mremap(map(20 * MIB, PROT_READ | PROT_WRITE), 20 * MIB, 30 * MIB, MREMAP_MAYMOVE));
}

KEEP void reserved(void) { used(map(500 * MIB, PROT_NONE)); }

// The allocator maps this block, which must still count only once.
KEEP void large(void) { used(malloc(50 * MIB)); }

static void maps(void) {
  with_holes();
  grown();
  reserved();
  large();
}

KEEP void* passing(size_t size) { return memset(used(malloc(size)), 1, size); }
KEEP void* lasting(size_t size) { return memset(used(malloc(size)), 2, size); }

// Has 100 MiB live at its peak, of which 20 stay.
static void peaks(void) {
  used(lasting(20 * MIB));
  void* block = passing(80 * MIB);
  usleep(300000);
  free(used(block));
  free(used(passing(30 * MIB)));
  usleep(100000);
}

// Prints what a careless sampler would change.
static void behaves(void) {
  extern void* mallocx(size_t, int) __attribute__((weak));
  feclearexcept(FE_ALL_EXCEPT);
  crumbs();
  const int flags = fetestexcept(FE_ALL_EXCEPT);
  printf("%d %d %d\n", flags, mallocx != NULL, dup(0));
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } ways[] = {{"rotates", rotates}, {"maps", maps}, {"peaks", peaks}, {"behaves", behaves}};
  for (size_t i = 0; argc > 1 && i < sizeof ways / sizeof ways[0]; i++) {
    if (strcmp(argv[1], ways[i].name) != 0) continue;
    ways[i].run();
    return 0;
  }
  return 2;
}
