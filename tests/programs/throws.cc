// Spends its time in the C++ runtime's unwinder, and in a destructor that it runs.
#include <stdexcept>

#include "burn.h"

KEEP void cleans_up() {
  for (int i = 0; i < 2000; i++) NO_TAIL_CALL();
}

struct Guard {
  __attribute__((always_inline)) ~Guard() { cleans_up(); }
};

KEEP void thrower() { throw std::runtime_error("expected"); }

KEEP void guarded() {
  const Guard guard;
  thrower();
}

KEEP void catcher() {
  FOR_CPU_MS(500) {
    try {
      guarded();
    } catch (const std::runtime_error&) {
      NO_TAIL_CALL();
    }
  }
}

int main() {
  catcher();
  return 0;
}
