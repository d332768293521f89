// Gives each kind of event something to find, in two processes whose threads have the same names.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

enum { DEPTH = 1500 };

KEEP void computes(void) { BURN(60); }

KEEP void sleeps(void) {
  for (int i = 0; i < 12; i++) usleep(10000 + (i * 500));
  NO_TAIL_CALL();
}

KEEP void leaks(void) {
  for (int i = 0; i < 4; i++) {
    char* block = memset(malloc(1 << 20), 1, 1 << 20);
    __asm__ volatile("" ::"r"(block) : "memory");
  }
}

KEEP void probed(void) { NO_TAIL_CALL(); }

KEEP void recurse(int depth) {
  if (depth > 1) {
    recurse(depth - 1);
  } else {
    BURN(20);
  }
  NO_TAIL_CALL();
}

KEEP void* works(void* name) {
  pthread_setname_np(pthread_self(), name);
  computes();
  leaks();
  sleeps();
  for (int i = 0; i < 5; i++) probed();
  return name;
}

int main(void) {
  const pid_t child = fork();
  pthread_t threads[2];
  pthread_create(&threads[0], 0, works, "reader");
  pthread_create(&threads[1], 0, works, "writer");
  for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
  recurse(DEPTH);
  if (child != 0) wait(0);
  return 0;
}
