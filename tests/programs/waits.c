// waits MODE: leaves the CPU in a known way.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "burn.h"

KEEP void leaf(int ms) { BURN(ms); }

KEEP void naps(void) {
  for (int i = 0; i < 50; i++) usleep(2000);
  NO_TAIL_CALL();
}

KEEP void sleeps(void) {
  usleep(400000);
  NO_TAIL_CALL();
}

// Prints its id and how long it lived, in microseconds.
KEEP void* mixes(void* burn_ms) {
  const long start = now_us();
  for (int i = 0; i < 4; i++) {
    leaf((int)(long)burn_ms);
    naps();
  }
  printf("%d %ld\n", gettid(), now_us() - start);
  return NULL;
}

// Prints how long it took, in microseconds.
KEEP void spins(void) {
  const long start = now_us();
  leaf(4000);
  printf("%ld\n", now_us() - start);
}

KEEP void* blocks_for_good(void* unused) {
  pause();
  NO_TAIL_CALL();
  return unused;
}

KEEP void syncs(const char* path) {
  static char block[65536] __attribute__((aligned(4096)));
  const int file = open(path, O_RDONLY | O_DIRECT);
  for (int i = 0; i < 50; i++) {
    if (pread(file, block, sizeof block, 0) < 0) exit(1);
  }
}

KEEP void rallies(int in, int out, int strokes) {
  char ball = 0;
  for (int i = 0; i < strokes; i++) {
    if (write(out, &ball, 1) != 1 || read(in, &ball, 1) != 1) exit(1);
  }
}

// Two processes take turns. Prints how often they blocked, by the kernel's own count.
static void ping_pong(int strokes) {
  int there[2];
  int back[2];
  if (pipe(there) != 0 || pipe(back) != 0) exit(1);
  const int is_child = fork() == 0;
  rallies(is_child ? there[0] : back[0], is_child ? back[1] : there[1], strokes);
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("%ld\n", usage.ru_nvcsw + usage.ru_nivcsw);
  if (!is_child) sleeps();
}

int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "";
  pthread_t threads[3];
  if (strcmp(mode, "sleep") == 0) {
    naps();
    sleeps();
  } else if (strcmp(mode, "mix") == 0) {
    for (long i = 0; i < 3; i++) pthread_create(&threads[i], NULL, mixes, (void*)(i * 40));
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
  } else if (strcmp(mode, "spin") == 0) {
    spins();
  } else if (strcmp(mode, "blocked") == 0) {
    pthread_create(&threads[0], NULL, blocks_for_good, NULL);
    pthread_join(threads[0], NULL);
  } else if (strcmp(mode, "disk") == 0) {
    syncs(argv[2]);
  } else if (strcmp(mode, "ping-pong") == 0) {
    ping_pong(atoi(argv[2]));
  }
  NO_TAIL_CALL();
  return 0;
}
