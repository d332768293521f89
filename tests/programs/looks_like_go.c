// Keeps, in the register where Go has its goroutine, records that point at one another as Go's do.
#include <string.h>

#include "burn.h"

static char heap[2 << 20];
static void* owner[32];
static void* first[9] = {[6] = owner};
static void* second[9] = {heap, heap + sizeof heap, [6] = owner, heap, heap};

KEEP static void leaf(void) {
  register void** record __asm__("r14") = second;
  FOR_CPU_MS(100) for (int i = 0; i < 200000; i++) __asm__ volatile("" : "+r"(record));
}

int main(void) {
  memset(heap, 1, sizeof heap);
  owner[0] = first;
  owner[1] = second;
  leaf();
  NO_TAIL_CALL();
}
