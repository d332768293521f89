// What the replayed programs share. They use no C library, so a capture holds only our own code.
//
// Comments at the top of each program tell scripts/captures what to record, and the test what to
// expect. "event: E" is as for -e. Each "expect: STACK COUNT" is a line of the folded profile, and
// there must be no others. "heaviest: STACK" is for a program whose counts vary.
#pragma once

#include <sys/syscall.h>

#define FUNCTION __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

int main(void);

INLINED long call(long number, long a, long b, long c, long d) {
  register long r10 __asm__("r10") = d;
  register long r8 __asm__("r8") = -1;  // With the next, these are what an anonymous mmap needs.
  register long r9 __asm__("r9") = 0;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}

// The captures probe this function.
FUNCTION void mark(void) { __asm__ volatile("nop"); }

// A process's first stack is handed off. After this wait it has a view, and the kernel walks.
INLINED void wait_for_view(void) {
  const long time[2] = {0, 300000000};
  call(SYS_nanosleep, (long)time, 0, 0, 0);
}

__asm__(
    ".globl _start\n"
    ".type _start, @function\n"
    "_start: .cfi_startproc; .cfi_undefined rip\n"
    "  xor %ebp, %ebp; call main\n"
    "  mov %eax, %edi; mov $60, %eax; syscall\n"
    ".cfi_endproc; .size _start, . - _start");
