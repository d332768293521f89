// Functions whose probes may, or may not, move to their callers. Each is called with 1, 2 and 3,
// and returns its argument plus one.
#include "probed.h"

long marked(long n);
long looping(long n);

long calls;

PROBED long only_called(long n) { return n + 1; }

PROBED long seventh(long a, long b, long c, long d, long e, long f, long n) {
  return n + a + b + c + d + e + f + 1;
}

PROBED long also_pointed_to(long n) { return n + 1; }

PROBED long also_jumped_to(long n) { return n + 1; }

PROBED long jumps(long n) { return also_jumped_to(n); }

PROBED long result_overwritten(long n) { return n + 1; }

long (*volatile pointer)(long) = also_pointed_to;

int main(void) {
  for (long n = 1; n <= 3; n++) {
    USE(marked(n));
    USE(looping(n));
    calls = n;
    USE(only_called(n));
    USE(seventh(0, 0, 0, 0, 0, 0, n));
    USE(n == 2 ? pointer(n) : also_pointed_to(n));
    USE(n == 2 ? jumps(n) : also_jumped_to(n));
    USE(result_overwritten(n) + 8);
  }
  return 0;
}
