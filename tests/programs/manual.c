// Plays `./app` and `./server` in the manual's examples.
#include <stdlib.h>

#include "burn.h"

struct owner {
  const char* name;
};

struct item {
  enum { GREEN, BLUE } colour;
  struct owner* owner;
};

KEEP long stock(struct item* item, const char* place, long count) {
  return item->owner ? count + *place : -count;
}

KEEP long doubled(long n) { return 2 * n; }

KEEP long fibonacci(long n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

int main(void) {
  struct owner owner = {"Zoë"};
  struct item item = {GREEN, &owner};
  free(malloc(stock(&item, "", doubled(fibonacci(2)))));
  BURN(100);
  return 0;
}
