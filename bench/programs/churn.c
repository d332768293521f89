// With an argument, burns that many milliseconds; without, wakes now and then for good.
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

// The soak rewrites this, and the build ID, to make each copy a program of its own.
__attribute__((noinline)) void burn_00000000(long milliseconds) {
  const clock_t end = clock() + (milliseconds * (CLOCKS_PER_SEC / 1000));
  while (clock() < end) {
    for (int i = 0; i < 20000; i++) __asm__ volatile("");
  }
}

int main(int argc, char** argv) {
  if (argc > 1) {
    burn_00000000(atol(argv[1]));
    return 0;
  }
  for (;;) {
    sleep(5 + (getpid() % 10));
    burn_00000000(1);
  }
}
