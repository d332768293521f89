// Programs whose timing can deceive a profiler. argv[1] names one.
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "burn.h"

static long now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (time.tv_sec * 1000000000L) + time.tv_nsec;
}

KEEP void first_quarter(long end) {
  while (now_ns() < end) NO_TAIL_CALL();
}

KEEP void the_rest(long end) {
  while (now_ns() <= end) NO_TAIL_CALL();
}

// The loop has the period of the default timer.
static void in_step(void) {
  const long period = 1000000000 / 999;
  for (long i = 0, start = now_ns(); i < 1000; i++, start += period) {
    first_quarter(start + (period / 4));
    the_rest(start + period);
  }
}

KEEP void descend(int depth) {
  if (depth > 0) {
    descend(depth - 1);
  } else {
    BURN(500);
  }
  NO_TAIL_CALL();
}

KEEP void shallow(void) { descend(3), (void)cpu_us(); }
KEEP void deep(void) { descend(1900), (void)cpu_us(); }

static void two_depths(void) { shallow(), deep(); }

static int pings[2];
static int pongs[2];

static void* answer(void* unused) {
  for (char byte = 0; read(pings[0], &byte, 1) == 1 && write(pongs[1], &byte, 1) == 1;) continue;
  return unused;
}

static void switches(void) {
  pthread_t thread;
  char byte = 0;
  if (pipe(pings) != 0 || pipe(pongs) != 0) return;
  pthread_create(&thread, NULL, answer, NULL);
  for (const long end = now_ns() + 1500000000; now_ns() < end;) {
    if (write(pings[1], &byte, 1) != 1 || read(pongs[0], &byte, 1) != 1) break;
  }
  close(pings[1]);
  pthread_join(thread, NULL);
}

KEEP void serve(void) { BURN(300); }

static void daemonizes(void) {
  if (daemon(1, 0) != 0) return;
  serve();
  sleep(2);
}

KEEP void* chosen(void* unused) {
  printf("%ld ready\n", syscall(SYS_gettid));
  fflush(stdout);
  for (;;) BURN(10);
  return unused;
}

KEEP void passed_over(void) {
  for (;;) BURN(10);
}

static void two_threads(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, chosen, NULL);
  passed_over();
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } ways[] = {{"in-step", in_step},
              {"two-depths", two_depths},
              {"switches", switches},
              {"daemonizes", daemonizes},
              {"two-threads", two_threads}};
  for (size_t i = 0; argc > 1 && i < sizeof ways / sizeof ways[0]; i++) {
    if (strcmp(argv[1], ways[i].name) != 0) continue;
    ways[i].run();
    return 0;
  }
  return 2;
}
