// Calls one function argv[1] times, and prints the nanoseconds that a call took.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "probed/probed.h"

PROBED long submit(long id, const char* venue, long quantity) {
  USE(venue);
  return id + quantity;
}

static double now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return ((double)time.tv_sec * 1e9) + (double)time.tv_nsec;
}

int main(int argc, char** argv) {
  char venue[] = "north";
  const long count = argc > 1 ? atol(argv[1]) : 1;
  const double start = now_ns();
  for (long id = 0; id < count; id++) USE(submit(id, venue, 100));
  printf("%.0f ns\n", (now_ns() - start) / (double)count);
  return 0;
}
