// Stack shapes that unwinders get wrong. argv[1] picks one.
#include <alloca.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include "burn.h"

#define ESCAPE(p) __asm__ volatile("" ::"r"(p) : "memory")

KEEP void leaf(void) { BURN(400); }

KEEP void recurse(int depth) {
  if (depth > 1)
    recurse(depth - 1);
  else
    leaf();
  NO_TAIL_CALL();
}

// Gives the profiler time to load its tables, for stacks that one copy can't hold.
KEEP void warm_up(void) { BURN(100); }

KEEP void huge_frame(void) {
  char bytes[1 << 20];
  ESCAPE(bytes);
  leaf();
  ESCAPE(bytes);
}

// Smaller than perf's copy, and below all that the loader has touched.
KEEP void untouched_buffer(void) {
  char bytes[40 << 10];
  ESCAPE(bytes);
  leaf();
  ESCAPE(bytes);
}

// As if the page that holds its return address were swapped out.
KEEP void hides_caller(void) {
  // Not an array, which arm64 would place above the return address.
  char* below = memset(alloca(8 << 10), 0, 8 << 10);
  ESCAPE(below);
  void* page = (void*)((uintptr_t)__builtin_frame_address(0) & -4096UL);
  mprotect(page, 4096, PROT_NONE);
  leaf();
  mprotect(page, 4096, PROT_READ | PROT_WRITE);
  ESCAPE(below);
}

// An over-aligned local beside alloca makes GCC describe the frame with DWARF expressions.
KEEP void realigned(int n) {
  char line[64] __attribute__((aligned(64)));
  char* more = alloca(n);
  ESCAPE(line);
  ESCAPE(more);
  leaf();
  ESCAPE(line);
}

KEEP void handler(int signal) {
  (void)signal;
  leaf();
  NO_TAIL_CALL();
}
KEEP void interrupted(void) {
  signal(SIGUSR1, handler);
  raise(SIGUSR1);
  NO_TAIL_CALL();
}

// The call is the function's last instruction, so its return address lies outside it.
KEEP __attribute__((noreturn)) void never_returns(void) {
  leaf();
  _exit(0);
}
KEEP void ends_in_call(void) { never_returns(); }

KEEP void reads_clock(void) {
  struct timespec t;
  FOR_CPU_MS(400) for (int i = 0; i < 10000; i++) clock_gettime(CLOCK_MONOTONIC, &t);
}

KEEP void calls_libc(const char* digits) {
  FOR_CPU_MS(400) for (int i = 0; i < 1000; i++) {
    ESCAPE(digits);
    ESCAPE(strtol(digits, 0, 10));
  }
}

KEEP void reads_zeros(void) {
  static char buffer[1 << 20];
  int fd = open("/dev/zero", O_RDONLY);
  FOR_CPU_MS(400) for (int i = 0; i < 20; i++) ESCAPE(read(fd, buffer, sizeof buffer));
}

KEEP void* worker(void* unused) {
  leaf();
  NO_TAIL_CALL();
  return unused;
}
KEEP void threads(void) {
  pthread_t ids[2];
  for (int i = 0; i < 2; i++) pthread_create(&ids[i], 0, worker, 0);
  for (int i = 0; i < 2; i++) pthread_join(ids[i], 0);
}

KEEP void forks(void) {
  if (fork() == 0) {
    leaf();
    _exit(0);
  }
  wait(0);
}

KEEP void sleeps(void) {
  usleep(600000);
  NO_TAIL_CALL();
}

int main(int argc, char** argv) {
  const char* shape = argv[1];
  if (!strcmp(shape, "deep"))
    recurse(900);
  else if (!strcmp(shape, "huge-frame")) {
    warm_up();
    huge_frame();
  } else if (!strcmp(shape, "untouched-buffer"))
    untouched_buffer();
  else if (!strcmp(shape, "absent-page"))
    hides_caller();
  else if (!strcmp(shape, "realigned"))
    realigned(argc * 100);
  else if (!strcmp(shape, "signal"))
    interrupted();
  else if (!strcmp(shape, "noreturn"))
    ends_in_call();
  else if (!strcmp(shape, "vdso"))
    reads_clock();
  else if (!strcmp(shape, "libc"))
    calls_libc("12");
  else if (!strcmp(shape, "kernel"))
    reads_zeros();
  else if (!strcmp(shape, "threads"))
    threads();
  else if (!strcmp(shape, "fork"))
    forks();
  else if (!strcmp(shape, "sleep")) {
    sleeps();
    leaf();
  } else
    return 2;
  return 0;
}
