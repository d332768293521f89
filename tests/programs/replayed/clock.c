// Samples of the CPU clock, which cross the ring whole rather than as tallies.

// event: cpu
// heaviest: program;_start;main;spin
#include "bare.h"

FUNCTION void spin(void) {
  for (long i = 0; i < 300000000; i++) __asm__ volatile("");
}

int main(void) {
  spin();
  return 0;
}
