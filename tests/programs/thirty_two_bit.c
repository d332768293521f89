// _start > middle > leaf until it is killed. Needs no 32-bit libc: build with -m32 -nostdlib.
static volatile int running = 1;

__attribute__((noinline)) void leaf(void) {
  while (running) continue;
}

__attribute__((noinline)) void middle(void) {
  leaf();
  running = 1;
}

void _start(void) {
  for (;;) middle();
}
