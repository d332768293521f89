// main > outer > middle > the function of handwritten.S that argv[1] names > leaf.
#define _GNU_SOURCE
#include <dlfcn.h>

#include "burn.h"

typedef void Handwritten(void (*)(void));

KEEP void leaf(void) {
  // Makes it save the registers that its callers' rules need.
  __asm__ volatile("xor %%ebx, %%ebx; xor %%r12d, %%r12d; xor %%r13d, %%r13d; xor %%r14d, %%r14d" ::
                       : "rbx", "r12", "r13", "r14");
  BURN(1);
}

KEEP void middle(Handwritten* function) { FOR_CPU_MS(200) function(leaf); }

KEEP void outer(Handwritten* function) {
  middle(function);
  NO_TAIL_CALL();
}

int main(int argc, char** argv) {
  outer((Handwritten*)dlsym(RTLD_DEFAULT, argv[argc - 1]));
  return 0;
}
