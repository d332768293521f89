// Keeps, in the register where Go has its goroutine, records that point at one another as Go's do.
#include <string.h>

#include "burn.h"

register void** record __asm__("r14");

static char heap[2 << 20];
static void* owner[32];
static void* first[9] = {[6] = owner};
static void* second[9] = {heap, heap + sizeof heap, [6] = owner, heap, heap};

KEEP static void leaf(void) { BURN(100); }

int main(void) {
  memset(heap, 1, sizeof heap);
  owner[0] = first;
  owner[1] = second;
  void** const saved = record;
  record = second;
  leaf();
  record = saved;
}
