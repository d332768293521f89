// Each marked line has a known share of the CPU time, or of the waiting, of `work`.
#include <unistd.h>

#include "burn.h"

static inline __attribute__((always_inline)) void polish(void) {
  BURN(100);  // In polish.
}

KEEP void callee(void) { BURN(50); }

KEEP void descend(int depth) {
  if (depth > 0) descend(depth - 1);  // Recursion.
  BURN(20);
  NO_TAIL_CALL();
}

KEEP void work(void) {
  BURN(250);  // Own loop.

  // A comment, which has no code.
  polish();       // Inlined call.
  callee();       // Plain call.
  usleep(50000);  // Sleep.
  NO_TAIL_CALL();
}

int main(void) {
  work();
  descend(3);
  return 0;
}
