// Ways of making calls and of leaving them. argv[1] names one, and argv[2] is its count.
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "probed.h"

PROBED long tick(long n) {
  USE(n);
  return n + 1;
}

PROBED void repeat(long count) {
  for (long n = 0; n < count; n++) USE(tick(n));
}

PROBED long fibonacci(long n) {
  if (n < 2) return n;
  const long first = fibonacci(n - 1);
  const long second = fibonacci(n - 2);
  USE(second);
  return first + second;
}

PROBED long by_tail_call(long n) { return tick(2 * n); }

PROBED long by_pointer(long (*function)(long), long n) { return function(n); }

PROBED size_t length(const char* text) { return strlen(text); }

PROBED void empty(void) {}

static void tail_calls(long count) {
  char text[] = "four";
  USE(by_tail_call(count)), USE(tick(7)), USE(by_pointer(tick, 9)), USE(length(text));
  empty();
}

static jmp_buf escape;

PROBED long jumps_if_odd(long n) {
  if (n % 2) longjmp(escape, 1);
  return 10 * n;
}

static void jumps(long count) {
  for (volatile long n = 0; n < count; n++) {
    if (setjmp(escape) == 0) USE(jumps_if_odd(n));
  }
}

static ucontext_t contexts[3];

PROBED long yields(long fiber) {
  swapcontext(&contexts[fiber], &contexts[0]);
  return 100 * fiber;
}

static void run_fiber(int fiber) { printf("%ld\n", yields(fiber)); }

// The calls overlap without nesting.
static void fibers(long count) {
  static char stacks[3][65536];
  for (int fiber = 1; fiber <= count; fiber++) {
    getcontext(&contexts[fiber]);
    contexts[fiber].uc_stack = (stack_t){.ss_sp = stacks[fiber], .ss_size = sizeof stacks[0]};
    contexts[fiber].uc_link = &contexts[0];
    makecontext(&contexts[fiber], (void (*)(void))run_fiber, 1, fiber);
    swapcontext(&contexts[0], &contexts[fiber]);
  }
  for (int fiber = 1; fiber <= count; fiber++) swapcontext(&contexts[0], &contexts[fiber]);
}

static void* run_thread(void* count) {
  repeat((long)count);
  return NULL;
}

static void threads(long count) {
  pthread_t all[4];
  for (int i = 0; i < 4; i++) pthread_create(&all[i], NULL, run_thread, (void*)count);
  for (int i = 0; i < 4; i++) pthread_join(all[i], NULL);
}

PROBED int naps(long milliseconds) {
  const int status = usleep(1000 * milliseconds);
  USE(status);
  return status;
}

static void sleeps(long count) {
  for (long n = 0; n < count; n++) USE(naps(n == 1 ? 200 : 0));
}

static void forever(long unused) {
  for (long n = unused;; n++) USE(tick(n)), usleep(2000);
}

static void* run_forever(void* unused) {
  forever((long)unused);
  return NULL;
}

static void without_main_thread(long unused) {
  pthread_t thread;
  pthread_create(&thread, NULL, run_forever, (void*)unused);
  pthread_exit(NULL);
}

static void forks(long unused) {
  if (fork() == 0) forever(unused);
  wait(NULL);
}

static void loads(long count) {
  long (*function)(long) = (long (*)(long))dlsym(dlopen("./liblate.so", RTLD_NOW), "fibonacci");
  USE(function(count));
}

static void recurses(long count) { USE(fibonacci(count)); }

static inline __attribute__((always_inline)) long doubled(long n) {
  USE(n);
  return 2 * tick(n);
}

// GCC makes a clone that takes the member instead of the pointer.
static __attribute__((noinline)) long cloned(const long* n) { return *n + 3; }

PROBED void optimised(long count) {
  USE(doubled(count)), USE(doubled(count + 1)), USE(cloned(&count));
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(long);
  } ways[] = {
      {"repeat", repeat}, {"recurses", recurses}, {"tail-calls", tail_calls},
      {"jumps", jumps},   {"fibers", fibers},     {"threads", threads},
      {"sleeps", sleeps}, {"forever", forever},   {"without-main-thread", without_main_thread},
      {"forks", forks},   {"loads", loads},       {"optimised", optimised},
  };
  for (size_t i = 0; argc > 1 && i < sizeof ways / sizeof ways[0]; i++) {
    if (strcmp(argv[1], ways[i].name) != 0) continue;
    ways[i].run(argc > 2 ? atol(argv[2]) : 0);
    fputs("done\n", stderr);
    return 0;
  }
  return 2;
}
