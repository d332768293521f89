// maze MS DEPTH [NAP_US]: uses that much CPU time at the ends of random chains of DEPTH calls among
// 256 functions, so that no two stacks are alike. With NAP_US, it also sleeps at each end.
#include <stdlib.h>
#include <unistd.h>

#include "burn.h"

typedef void Room(int depth);
static Room* const rooms[256];
static int nap_us;

KEEP void centre(void) {
  for (int i = 0; i < 200000; i++) NO_TAIL_CALL();
  if (nap_us > 0) usleep(nap_us);
  NO_TAIL_CALL();
}

// The number keeps the compiler from making one function of them all.
#define DEFINE(number)                     \
  KEEP void room_##number(int depth) {     \
    if (depth <= 1) {                      \
      centre();                            \
    } else {                               \
      rooms[rand() % 256](depth - 1);      \
    }                                      \
    __asm__ volatile("" ::"r"(1##number)); \
  }
#define LIST(number) room_##number,

#define FOUR(each, n) each(n##0) each(n##1) each(n##2) each(n##3)
#define SIXTEEN(each, n) FOUR(each, n##0) FOUR(each, n##1) FOUR(each, n##2) FOUR(each, n##3)
#define SIXTY_FOUR(each, n) \
  SIXTEEN(each, n##0) SIXTEEN(each, n##1) SIXTEEN(each, n##2) SIXTEEN(each, n##3)
#define ALL(each) SIXTY_FOUR(each, 0) SIXTY_FOUR(each, 1) SIXTY_FOUR(each, 2) SIXTY_FOUR(each, 3)

ALL(DEFINE)
static Room* const rooms[256] = {ALL(LIST)};

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  nap_us = argc > 3 ? atoi(argv[3]) : 0;
  srand((unsigned)getpid());
  FOR_CPU_MS(atoi(argv[1])) room_0000(atoi(argv[2]));
  return 0;
}
