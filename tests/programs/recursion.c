// recursion DEPTH BYTES [MS]: main > recurse (DEPTH times, with BYTES of stack each) > leaf.
#include <alloca.h>
#include <stdlib.h>

#include "burn.h"

static int frame_bytes, burn_ms;

KEEP void leaf(void) { BURN(burn_ms); }

KEEP void recurse(int depth) {
  char* bytes = alloca(frame_bytes);
  __asm__ volatile("" ::"r"(bytes) : "memory");
  if (depth > 1) {
    recurse(depth - 1);
  } else {
    leaf();
  }
  NO_TAIL_CALL();
}

int main(int argc, char** argv) {
  frame_bytes = atoi(argv[2]);
  burn_ms = argc > 3 ? atoi(argv[3]) : 200;
  recurse(atoi(argv[1]));
  return 0;
}
