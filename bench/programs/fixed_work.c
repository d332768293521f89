// fixed_work ROUNDS PERCENT one|every: always does the same work, in functions of falling
// cost. PERCENT more is added to one function, or to all.
#include <stdint.h>
#include <stdlib.h>

static volatile uint64_t state = 1;

#define STAGE(name)                                              \
  __attribute__((noinline)) static void name(long steps) {       \
    uint64_t value = state + __LINE__;                           \
    for (long i = 0; i < steps; i++) value = value * value + 11; \
    state = value;                                               \
  }

STAGE(parse)
STAGE(plan)
STAGE(join)
STAGE(sort)
STAGE(encode)
STAGE(flush)

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  const long extra = atol(argv[2]);
  const long unit = 1000 + (argv[3][0] == 'e' ? 10 * extra : 0);
  for (long round = atol(argv[1]); round > 0; round--) {
    parse(45 * unit);
    plan(25 * unit);
    join(15 * unit);
    sort(8 * unit + (argv[3][0] == 'e' ? 0 : 1000 * extra));
    encode(5 * unit);
    flush(2 * unit);
  }
  return 0;
}
