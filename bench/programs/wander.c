// wander MS PATHS: uses that much CPU time, spread over that many distinct stacks of 40 frames.
#include <stdlib.h>

#include "burn.h"

KEEP void descend(unsigned path, int depth);

KEEP void left(unsigned path, int depth) {
  descend(path, depth);
  NO_TAIL_CALL();
}

KEEP void right(unsigned path, int depth) {
  descend(path, depth);
  __asm__ volatile("nop");
}

KEEP void descend(unsigned path, int depth) {
  if (depth == 0) {
    for (int i = 0; i < 50000; i++) NO_TAIL_CALL();
  } else {
    (path & 1 ? left : right)(path >> 1, depth - 1);
  }
  NO_TAIL_CALL();
}

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  FOR_CPU_MS(atoi(argv[1])) descend((unsigned)rand() % (unsigned)atoi(argv[2]), 18);
  return 0;
}
