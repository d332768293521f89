// A stack that goes through a signal frame.

// event: uprobe:./program:mark
// expect: program;_start;main;interrupted;restorer;handler;mark 2
#include "bare.h"

enum { SIGNAL = 10, HAS_RESTORER = 0x04000000 };

void restorer(void);
__asm__(
    ".cfi_startproc; .cfi_signal_frame\n"
    ".cfi_escape 0x0f, 4, 0x77, 0xa0, 0x01, 0x06\n"  // The CFA is stored at rsp + 160.
    ".cfi_escape 0x10, 16, 3, 0x77, 0xa8, 0x01\n"    // The program counter is at rsp + 168.
    "nop\n"
    ".type restorer, @function\n"
    "restorer: mov $15, %rax; syscall\n"
    ".cfi_endproc; .size restorer, . - restorer");

FUNCTION void handler(void) { mark(); }

FUNCTION void interrupted(void) { call(SYS_kill, call(SYS_getpid, 0, 0, 0, 0), SIGNAL, 0, 0); }

int main(void) {
  const long action[4] = {(long)handler, HAS_RESTORER, (long)restorer, 0};
  call(SYS_rt_sigaction, SIGNAL, (long)action, 0, 8);
  interrupted();
  wait_for_view();
  interrupted();
  return 0;
}
