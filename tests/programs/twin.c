// twin MS [COMMAND...]: main > NAME for that long, and then becomes the command.
// Built with -no-pie and another NAME and PAD, it has other names and frames at the same addresses.
#include <stdlib.h>
#include <unistd.h>

#include "burn.h"

#ifndef NAME
#define NAME red
#define PAD 200
#endif

KEEP void NAME(int ms) {
  char pad[PAD];
  __asm__ volatile("" ::"r"(pad) : "memory");
  BURN(ms);
}

int main(int argc, char** argv) {
  NAME(atoi(argv[1]));
  return argc > 2 ? execv(argv[2], argv + 2) : 0;
}
