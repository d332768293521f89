// lookalikes ROUNDS: waits in three ways that look alike from the registers. Each is a read from
// the same instruction at the same depth, and only the outer caller and the kernel's frames differ.
// A way is used for long enough to be remembered, and then another takes over.
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "burn.h"

struct channel {
  int in, out;
};

static struct channel pipes[2], events[2], sockets[2];
static int rounds;

KEEP void trades(struct channel own, struct channel other, int side, int times) {
  uint64_t ball = 1;
  for (int i = 0; i < times; i++) {
    if (side == 0 && write(other.out, &ball, sizeof ball) != sizeof ball) exit(1);
    if (read(own.in, &ball, sizeof ball) != sizeof ball) exit(1);
    if (side == 1 && write(other.out, &ball, sizeof ball) != sizeof ball) exit(1);
  }
}

#define WAY(name, channels)                                   \
  KEEP void name(int side, int times) {                       \
    trades((channels)[side], (channels)[!side], side, times); \
    NO_TAIL_CALL();                                           \
  }
WAY(by_pipe, pipes)
WAY(by_eventfd, events)
WAY(by_socket, sockets)

static void* play(void* side) {
  void (*const ways[])(int, int) = {by_pipe, by_eventfd, by_socket};
  unsigned seed = 1;
  for (int round = 0; round < rounds; round++) {
    const int way = rand_r(&seed) % 3;
    ways[way](side != NULL, 1 + (rand_r(&seed) % 40));
  }
  return NULL;
}

int main(int argc, char** argv) {
  rounds = argc > 1 ? atoi(argv[1]) : 1;
  for (int side = 0; side < 2; side++) {
    int ends[2];
    if (pipe(ends) != 0) return 1;
    pipes[side] = (struct channel){ends[0], ends[1]};
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return 1;
    sockets[side] = (struct channel){ends[0], ends[1]};
    events[side].in = events[side].out = eventfd(0, 0);
  }
  pthread_t other;
  pthread_create(&other, NULL, play, &other);
  play(NULL);
  return pthread_join(other, NULL);
}
