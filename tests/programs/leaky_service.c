// A service that is busy with brief blocks, a full cache and a slow leak.
//
// leaky_service SECONDS WORK [same|late]: WORK is the steps of arithmetic for each request. With
// `same`, the blocks all have one content. With `late`, it sleeps until SIGUSR1, and then begins by
// keeping 1,000 blocks of 20,000 bytes. On SIGUSR1 and at the end, it prints the requests that it
// has served. Each request allocates 1,000 brief bytes, every fourth a cache entry of 4,000, and
// every fiftieth leaks 200.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "burn.h"

enum { ENTRIES = 2000 };

static long served;
static int is_uniform;
static volatile sig_atomic_t is_asked;

static void* filled(void* block, size_t size) {
  memset(block, 1, size);
  if (!is_uniform) memcpy(block, &served, sizeof served);
  __asm__ volatile("" : "+r"(block) : : "memory");
  return block;
}

KEEP void brief(void) {
  free(filled(malloc(1000), 1000));
  NO_TAIL_CALL();
}

KEEP void caches(void) {
  static void* entries[ENTRIES];
  void** entry = &entries[served / 4 % ENTRIES];
  free(*entry);
  *entry = filled(malloc(4000), 4000);
}

KEEP void leaks(void) { filled(malloc(200), 200); }

KEEP void connects(void) {
  for (int client = 0; client < 1000; client++) filled(malloc(20000), 64);
}

static void ask(int signal) { is_asked = signal; }

int main(int argc, char** argv) {
  const long end = now_us() + (long)(1e6 * atof(argv[1]));
  const long work = atol(argv[2]);
  is_uniform = argc > 3 && strcmp(argv[3], "same") == 0;
  signal(SIGUSR1, ask);
  setvbuf(stdout, NULL, _IOLBF, 0);
  puts("ready");
  if (argc > 3 && strcmp(argv[3], "late") == 0) {
    while (!is_asked) usleep(1000);
    connects();
  }
  for (; served % 256 != 0 || now_us() < end; served++) {
    brief();
    if (served % 4 == 0) caches();
    if (served % 50 == 0) leaks();
    for (long step = 0, state = 1; step < work; step++) {
      state = state * 3 + step;
      __asm__ volatile("" : "+r"(state));
    }
    if (is_asked) printf("%ld\n", served), is_asked = 0;
  }
  printf("%ld\n", served);
}
