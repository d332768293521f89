// Each function allocates a known number of bytes in its own way.

#include <stdlib.h>  // NOLINT(*-deprecated-headers): musl has no C++ headers.

#include "burn.h"

// The compiler may drop an allocation whose result is unused.
static void* used(void* block) {
  __asm__ volatile("" : "+r"(block) : : "memory");
  return block;
}

#define TIMES(count) for (int i = 0; i < (count); i++)

KEEP void by_malloc() { TIMES(100) free(used(malloc(1000))); }
KEEP void by_calloc() { TIMES(100) free(used(calloc(20, 100))); }
KEEP void by_realloc() {
  TIMES(100) free(used(realloc(used(realloc(used(nullptr), 100)), 299900)));
}
KEEP void by_aligned_alloc() { TIMES(100) free(used(aligned_alloc(8 << i % 8, 4096))); }

KEEP void by_posix_memalign() {
  void* block = nullptr;
  TIMES(100) if (posix_memalign(&block, 64, 5000) == 0 && i > 9) free(used(block));
}

KEEP void leaks() {
  TIMES(100) used(malloc(700));
  TIMES(10) used(realloc(used(malloc(1)), 3000));
}

#ifdef __GLIBC__
struct Thing {
  char bytes[600];
};

KEEP void by_new() {
  TIMES(100) delete static_cast<Thing*>(used(new Thing));
  TIMES(100) delete[] static_cast<Thing*>(used(new Thing[2]));
  TIMES(5) used(new Thing);
}
#endif

// Sizes that would fall in step with a fixed interval of 4,096.
KEEP void small() { free(used(malloc(96))); }
KEEP void large() { free(used(malloc(4000))); }

int main(int argc, char** argv) {
  if (argc > 1) {
    TIMES(atoi(argv[1])) {
      small();
      large();
    }
    return 0;
  }
  by_malloc();
  by_calloc();
  by_realloc();
  by_aligned_alloc();
  by_posix_memalign();
  leaks();
#ifdef __GLIBC__
  by_new();
#endif
  NO_TAIL_CALL();
  return 0;
}
