// A child that has its parent's mappings, and renames itself.

// event: uprobe:./program:mark
// expect: program;_start;main;in_parent;mark 1
// expect: renamed;_start;main;in_child;mark 1
#include "bare.h"

enum { SET_NAME = 15 };

FUNCTION void in_child(void) {
  call(SYS_prctl, SET_NAME, (long)"renamed", 0, 0);
  wait_for_view();
  mark();
}

FUNCTION void in_parent(void) {
  call(SYS_wait4, -1, 0, 0, 0);
  mark();
}

int main(void) {
  if (call(SYS_fork, 0, 0, 0, 0) == 0) {
    in_child();
  } else {
    in_parent();
  }
  return 0;
}
