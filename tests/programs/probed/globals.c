// Global variables of each kind, which fields and the operands of a static probe refer to.
#include <stdlib.h>
#include <sys/sdt.h>
#include <unistd.h>

#include "probed.h"

struct settings {
  const char* town;
  short limits[3];
} settings = {"north", {1, -2, 3}};
static int sold = -1;
long prices[4] = {10, 20, 30, 40};
__thread int own_till = 7;

PROBED int sell(int count, int* left) {
  static unsigned char calls;
  calls++;
  sold += count;
  *left -= count;
  USE(calls);
  return sold;
}

int main(int argc, char** argv) {
  int left = 100;
  getopt(argc, argv, "a");
  USE(settings.town);
  own_till += argc;
  usleep(1000);  // An arm64 kernel learns the thread pointer only when the thread leaves its CPU.
  sell(5, &left);
  sell(6, &left);
  __asm__ volatile("" ::: "memory");
  STAP_PROBE4(shop, closed, sold, settings.limits[1], prices[argc], own_till);
  return optind == 2 ? 0 : 1;
}
