// Work at the edges of a process's life. argv[1] picks one.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

KEEP void leaf(int ms) { BURN(ms); }

KEEP __attribute__((constructor)) void constructor(int argc, char** argv) {
  if (argc > 1 && !strcmp(argv[1], "constructor")) leaf(10);
  NO_TAIL_CALL();
}

KEEP void at_exit(void) {
  leaf(100);
  NO_TAIL_CALL();
}

KEEP void* worker(void* ms) {
  leaf((int)(long)ms);
  NO_TAIL_CALL();
  return NULL;
}

static pthread_t start(void* (*function)(void*), void* argument) {
  pthread_t thread;
  pthread_create(&thread, NULL, function, argument);
  return thread;
}

KEEP void* execs(void* argv) {
  leaf(50);
  execv(*(char**)argv, argv);
  abort();
}

KEEP void child(void) {
  leaf(100);
  NO_TAIL_CALL();
}

// Everything here starts after a profiler has attached.
KEEP void grows(char** command) {
  pthread_join(start(worker, (void*)100), NULL);
  if (fork() == 0) {
    child();
    _exit(0);
  }
  if (fork() == 0) execv(*command, command);
  while (wait(NULL) > 0) continue;
}

int main(int argc, char** argv) {
  const char* shape = argv[1];
  if (!strcmp(shape, "at-exit")) atexit(at_exit);
  if (!strcmp(shape, "main-exits")) {
    start(worker, (void*)atol(argv[2]));
    pthread_exit(NULL);
  }
  if (!strcmp(shape, "thread-execs")) pthread_join(start(execs, argv + 2), NULL);
  if (!strcmp(shape, "brief-threads")) {
    for (int i = 0; i < 60; i++) pthread_join(start(worker, (void*)3), NULL);
  }
  // Waits for the file "go", and then runs argv[2] among other things.
  if (!strcmp(shape, "grows")) {
    while (access("go", F_OK) != 0) usleep(5000);
    grows(argv + 2);
  }
  return argc < 2;
}
