// causes MODE: waits whose causes are known.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "burn.h"

enum { ROUNDS = 10 };

pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER;
pthread_rwlock_t catalog = PTHREAD_RWLOCK_INITIALIZER;
static int requests[2], replies[2], turns[2];

static void tell(int to) {
  if (write(to, "x", 1) != 1) _exit(1);
}

static void hear(int from) {
  char byte;
  if (read(from, &byte, 1) != 1) _exit(1);
}

static pthread_t start(void* (*body)(void*)) {
  pthread_t thread;
  pthread_create(&thread, NULL, body, NULL);
  return thread;
}

// Each of these three adds the time that it took to its total, which main prints.
static long computed, napped, prepared;

KEEP void computes(void) {
  const long since = now_us();
  BURN(30);
  computed += now_us() - since;
}

KEEP void naps(void) {
  const long since = now_us();
  usleep(20000);
  napped += now_us() - since;
}

KEEP void prepares(void) {
  const long since = now_us();
  BURN(100);
  prepared += now_us() - since;
}

KEEP void asks(int to, int from) {
  tell(to);
  hear(from);
  NO_TAIL_CALL();
}

KEEP void answers(int from, int to) {
  for (int i = 0; i < ROUNDS; i++) {
    hear(from);
    computes();
    naps();
    tell(to);
  }
  NO_TAIL_CALL();
}

KEEP void* backend(void* unused) {
  answers(requests[0], replies[1]);
  NO_TAIL_CALL();
  return unused;
}

static atomic_bool is_watched = true, has_left;

KEEP void fidgets(void) {
  BURN(1);
  usleep(10000);
  NO_TAIL_CALL();
}

KEEP void passes_by(void) {
  while (is_watched) fidgets();
  NO_TAIL_CALL();
}

// It wakes often, and is still there when the process exits, but nothing waits for it.
KEEP void* bystander(void* unused) {
  passes_by();
  has_left = true;
  while (unused == NULL) fidgets();
  return unused;
}

KEEP void* spins_for_good(void* unused) {
  while (unused == NULL) BURN(1000);
  return unused;
}

KEEP void* holder(void* unused) {
  for (int i = 0; i < ROUNDS; i++) {
    hear(turns[0]);
    pthread_mutex_lock(&ledger);
    // glibc's word for a mutex is 2 once it has a waiter.
    while (*(volatile int*)&ledger != 2) usleep(200);
    asks(requests[1], replies[0]);
    pthread_mutex_unlock(&ledger);
  }
  return unused;
}

// The main thread waits for a lock, whose holder waits for the backend.
KEEP void chain(void) {
  start(backend);
  start(holder);
  start(bystander);
  prepares();
  for (int i = 0; i < ROUNDS; i++) {
    tell(turns[1]);
    while (pthread_mutex_trylock(&ledger) == 0) {
      pthread_mutex_unlock(&ledger);
      usleep(200);
    }
    pthread_mutex_lock(&ledger);
    pthread_mutex_unlock(&ledger);
  }
  is_watched = false;
  while (!has_left) usleep(1000);
  printf("%ld %ld %ld\n", computed, napped, prepared);
}

KEEP void holds(void) {
  usleep(50000);
  NO_TAIL_CALL();
}

KEEP void* housekeeper(void* is_read_write) {
  while (is_watched) usleep(1000);
  is_read_write ? pthread_rwlock_wrlock(&catalog) : pthread_mutex_lock(&ledger);
  has_left = true;
  holds();
  is_read_write ? pthread_rwlock_unlock(&catalog) : pthread_mutex_unlock(&ledger);
  return NULL;
}

// At the end of its work, the main thread finds a lock held by a thread that was idle until then.
KEEP void meets_housekeeper(bool is_read_write) {
  pthread_t thread;
  pthread_create(&thread, NULL, housekeeper, is_read_write ? &catalog : NULL);
  prepares();
  is_watched = false;
  while (!has_left) usleep(200);
  is_read_write ? pthread_rwlock_rdlock(&catalog) : pthread_mutex_lock(&ledger);
  printf("%ld\n", prepared);
}

// A child process answers over TCP.
KEEP void over_loopback(void) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  socklen_t size = sizeof address;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(listener, (struct sockaddr*)&address, size) != 0 || listen(listener, 1) != 0) exit(1);
  getsockname(listener, (struct sockaddr*)&address, &size);
  if (fork() == 0) {
    pthread_setname_np(pthread_self(), "server");
    const int peer = accept(listener, NULL, NULL);
    answers(peer, peer);
    _exit(0);
  }
  const int peer = socket(AF_INET, SOCK_STREAM, 0);
  if (connect(peer, (struct sockaddr*)&address, size) != 0) exit(1);
  for (int i = 0; i < ROUNDS; i++) asks(peer, peer);
  wait(NULL);
  NO_TAIL_CALL();
}

KEEP void reads_disk(const char* path) {
  static char block[4096] __attribute__((aligned(4096)));
  const int file = open(path, O_RDONLY | O_DIRECT);
  for (int i = 0; i < 50; i++) {
    if (pread(file, block, sizeof block, 0) < 0) exit(1);
  }
}

int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "";
  if (pipe(requests) != 0 || pipe(replies) != 0 || pipe(turns) != 0) return 1;
  if (strcmp(mode, "chain") == 0) {
    chain();
  } else if (strcmp(mode, "meets") == 0) {
    meets_housekeeper(strcmp(argv[2], "rwlock") == 0);
  } else if (strcmp(mode, "loopback") == 0) {
    over_loopback();
  } else if (strcmp(mode, "naps-beside-spinner") == 0) {
    start(spins_for_good);
    for (int i = 0; i < 2 * ROUNDS; i++) naps();
  } else if (strcmp(mode, "asks") == 0) {
    for (int i = 0; i < ROUNDS; i++) asks(STDOUT_FILENO, STDIN_FILENO);
  } else if (strcmp(mode, "answers") == 0) {
    answers(STDIN_FILENO, STDOUT_FILENO);
    pause();
  } else if (strcmp(mode, "disk") == 0) {
    reads_disk(argv[2]);
  }
  NO_TAIL_CALL();
  return 0;
}
