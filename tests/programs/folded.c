// Functions with the same code, which a linker may fold into one.
#include "burn.h"

volatile long sink;

#define COUNTER(name, parameter)                      \
  KEEP void name(long parameter) {                    \
    for (long i = 0; i < (parameter); i++) sink += i; \
  }

COUNTER(count_apples, apples)
COUNTER(count_pears, pears)
COUNTER(count_plums, plums)

KEEP void orchard(long count) {
  count_apples(count);
  NO_TAIL_CALL();
}

KEEP void market(long count) {
  count_pears(count + 1);
  NO_TAIL_CALL();
}

KEEP void by_pointer(void (*volatile counter)(long), long count) {
  counter(count + 2);
  NO_TAIL_CALL();
}

int main(int argc, char** argv) {
  (void)argv;
  const long count = argc > 1 ? 10 : 100000000;
  orchard(count);
  market(count);
  by_pointer(count_plums, count);
  return 0;
}
