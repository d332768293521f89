// Holds 8 MB until the file "free" exists, and then 3 MB until it is ended.
#include <stdlib.h>
#include <unistd.h>

#include "burn.h"

static void* volatile kept;
static void* volatile lent;

KEEP void* xmalloc(size_t size) {
  void* block = malloc(size);
  if (!block) abort();
  return block;
}

KEEP void keeps(void) { kept = xmalloc(3 << 20); }

KEEP void borrows(void) { lent = xmalloc(5 << 20); }

int main(void) {
  keeps();
  borrows();
  while (access("free", F_OK) != 0) usleep(2000);
  free(lent);
  pause();
  return 0;
}
