// Stacks that the kernel or libc cut into: signals, fibers, vfork. argv[1] picks one.
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "burn.h"

static volatile sig_atomic_t handled;
static sigjmp_buf escape;
static ucontext_t main_context, fiber_context;

KEEP void leaf(void) { BURN(200); }

static void handle(int number, void (*handler)(int), int flags) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
  sigaction(number, &action, NULL);
}

KEEP void inner_handler(int number) {
  leaf();
  handled = number;
}

KEEP void outer_handler(int number) {
  raise(SIGUSR2);
  handled = number;
}

KEEP void nested(int flags) {
  stack_t alternate = {.ss_sp = malloc(1 << 17), .ss_size = 1 << 17};
  sigaltstack(&alternate, NULL);
  handle(SIGUSR1, outer_handler, flags);
  handle(SIGUSR2, inner_handler, flags);
  raise(SIGUSR1);
  NO_TAIL_CALL();
}

// It calls nothing, so on arm64 its return address is in a register alone.
KEEP void spins(void) {
  while (!handled) NO_TAIL_CALL();
}

KEEP void waits_for_timer(void) {
  handle(SIGVTALRM, inner_handler, 0);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 30000}, NULL);
  spins();
  NO_TAIL_CALL();
}

KEEP void escaping_handler(int number) {
  leaf();
  siglongjmp(escape, number);
}

// The signal arrives at its first instruction, so the byte before is another function's.
KEEP void traps(void) {
  __asm__ volatile(".word 0x0b0f, 0");  // Undefined on x86-64 and on arm64.
}

KEEP void calls_trap(void) {
  handle(SIGILL, escaping_handler, 0);
  if (sigsetjmp(escape, 1) == 0) traps();
}

KEEP void fiber_root(void) {
  leaf();
  NO_TAIL_CALL();
}

KEEP void starts_fiber(void) {
  getcontext(&fiber_context);
  fiber_context.uc_stack = (stack_t){.ss_sp = calloc(1, 1 << 16), .ss_size = 1 << 16};
  fiber_context.uc_link = &main_context;
  makecontext(&fiber_context, fiber_root, 0);
  swapcontext(&main_context, &fiber_context);
  NO_TAIL_CALL();
}

// During vfork the return address is in a register, since the child overwrites the stack.
KEEP void vforks(void) {
  FOR_CPU_MS(150) {
    if (vfork() == 0) _exit(0);
    wait(NULL);
  }
}

int main(int argc, char** argv) {
  const char* shape = argc > 1 ? argv[1] : "";
  if (!strcmp(shape, "nested")) nested(0);
  if (!strcmp(shape, "alternate-stack")) nested(SA_ONSTACK);
  if (!strcmp(shape, "timer")) waits_for_timer();
  if (!strcmp(shape, "first-instruction")) calls_trap();
  if (!strcmp(shape, "fiber")) starts_fiber();
  if (!strcmp(shape, "vfork")) vforks();
  return 0;
}
