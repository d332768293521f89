// Calls the function argv[2] argv[1] times, and prints the nanoseconds that a call took.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "probed/probed.h"

PROBED long submit(long id, const char* venue, long quantity) {
  USE(venue);
  return id + quantity;
}

PROBED long price(long id) { return id; }

// These two keep a value across a call, and so begin by saving a register.
PROBED long book(long id, const char* venue, long quantity) {
  USE(venue);
  return price(id) + quantity;
}

PROBED long cancel(long id, const char* venue, long quantity) {
  USE(venue);
  return price(id) - quantity;
}

long (*volatile handler)(long, const char*, long) = cancel;

static double now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return ((double)time.tv_sec * 1e9) + (double)time.tv_nsec;
}

int main(int argc, char** argv) {
  char venue[] = "north";
  const long count = argc > 1 ? atol(argv[1]) : 1;
  const double start = now_ns();
  if (argc < 3 || strcmp(argv[2], "submit") == 0) {
    for (long id = 0; id < count; id++) USE(submit(id, venue, 100));
  } else if (strcmp(argv[2], "book") == 0) {
    for (long id = 0; id < count; id++) USE(book(id, venue, 100));
  } else {
    for (long id = 0; id < count; id++) USE(handler(id, venue, 100));
  }
  printf("%.0f ns\n", (now_ns() - start) / (double)count);
  return 0;
}
