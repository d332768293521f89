// A branch in an inlined function, a call through a pointer, and two local functions of one name.
// It needs no C library, so it builds for any processor. TWIN compiles the second of those
// functions.
#define KEEP __attribute__((noinline, used))

extern volatile int sink;
void call_twin(void);

#ifdef TWIN
KEEP static void local(void) { sink = 4; }
void call_twin(void) { local(); }
#else
volatile int sink;

KEEP static void local(void) { sink = 3; }
KEEP void often(void) { sink = 1; }
KEEP void seldom(void) { sink = 2; }
void (*volatile chosen)(void) = often;

static inline __attribute__((always_inline)) void pick(int i) { i % 10 != 0 ? often() : seldom(); }

KEEP void loop(int count) {
  for (int i = 0; i < count; i++) {
    pick(i);
    sink = i;
  }
}

KEEP void through_pointer(void) {
  chosen();
  sink = 0;
}

int main(void) {
  loop(sink);
  through_pointer();
  local();
  call_twin();
  return 0;
}
#endif
