// ever_new_stacks COUNT: calls getppid that many times, each from a stack of its own.
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "burn.h"

enum { DEPTH = 9 };

typedef void Step(long path, int depth);
static Step* const steps[4];

#define STEP(name)                          \
  KEEP void name(long path, int depth) {    \
    if (depth == 0) {                       \
      syscall(SYS_getppid, __LINE__);       \
    } else {                                \
      steps[path % 4](path / 4, depth - 1); \
    }                                       \
    NO_TAIL_CALL();                         \
  }

STEP(north)
STEP(east)
STEP(south)
STEP(west)

static Step* const steps[4] = {north, east, south, west};

int main(int argc, char** argv) {
  const long count = argc > 1 ? atol(argv[1]) : 0;
  for (long path = 0; path < count; path++) {
    north(path, DEPTH);
    if (path % 200 == 0) usleep(1000);
  }
  return 0;
}
