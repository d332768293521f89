// Recursion, an inlined call and a frame of variable size, walked in user space and in the kernel.

// event: uprobe:./program:mark
// expect: program;_start;main;descend;descend;descend;inlined_[i];grows;mark 3
// expect: program;_start;main;mark 1
#include "bare.h"

FUNCTION void grows(int bytes) {
  volatile char* room = __builtin_alloca(bytes);
  room[0] = 1;
  mark();
}

INLINED void inlined(void) { grows(100); }

FUNCTION void descend(int depth) {
  if (depth > 1) {
    descend(depth - 1);
  } else {
    inlined();
  }
}

int main(void) {
  descend(3);
  wait_for_view();
  descend(3);
  descend(3);
  mark();
  return 0;
}
