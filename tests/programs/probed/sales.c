// Calls with keys and amounts that a test can work out. The arguments are a mode and a count.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "probed.h"

struct shop {
  const char* town;
  int till;
};

PROBED long sell(const struct shop* shop, long number, int amount) {
  USE(shop);
  USE(number);
  return 2L * amount;
}

PROBED long refund(const struct shop* shop, long number, int amount) {
  const long result = sell(shop, number, -amount);
  USE(result);
  return result;
}

// Sale n is in town n % 3, of which the last has no name. Each fifth is a refund.
static void* trade(void* count) {
  // Equal names lie at different addresses, with different bytes after them.
  char towns[2][16] = {"north", "south"};
  for (long n = 0; n < *(const long*)count; n++) {
    towns[n % 2][6] = (char)n;
    const struct shop shop = {n % 3 == 2 ? NULL : towns[n % 3], (int)(n % 2)};
    if (n % 5 == 0) {
      USE(refund(&shop, n, (int)(n % 100)));
    } else {
      USE(sell(&shop, n, (int)(n % 100)));
    }
  }
  return NULL;
}

int main(int argc, char** argv) {
  long count = argc > 2 ? atol(argv[2]) : 1;
  if (argc > 1 && strcmp(argv[1], "threads") == 0) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, trade, &count);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    return 0;
  }
  // Trades once for each byte of its input.
  for (char byte = 0; read(STDIN_FILENO, &byte, 1) == 1;) trade(&count);
  return 0;
}
