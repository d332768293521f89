// main > call_on > leaf, with leaf on a stack in the heap. call_on is described as OCaml 5 does it.
#include <stdlib.h>

#include "burn.h"

void call_on(void (*function)(void), char* stack_end);

__asm__(
    ".text; .type call_on, @function; call_on: .cfi_startproc; .cfi_signal_frame\n"
    "mov %rsp, -16(%rsi); lea -16(%rsi), %rsp\n"
    ".cfi_escape 0x0f, 5, 0x77, 0, 0x06, 0x23, 8\n"  // The CFA is [rsp] + 8.
    "call *%rdi; mov (%rsp), %rsp; .cfi_def_cfa %rsp, 8; ret\n"
    ".cfi_endproc; .size call_on, . - call_on");

KEEP void leaf(void) { BURN(400); }

int main(void) {
  enum { SIZE = 1 << 16 };
  char* stack = malloc(SIZE);
  call_on(leaf, stack + SIZE);
  free(stack);
  return 0;
}
