// A server whose `handle` is now and then slow. The argument says how:
//
//   burns      of 300 calls, number 100 burns 200 ms in `rare`; the others 1 ms in `usual`
//   waits      instead it waits for a backend, which burns 100 ms and then sleeps 100 ms
//   allocates  instead it sleeps 200 ms, and allocates 10 blocks of 1 MB; the others one of 1 kB
//   throws     instead it throws at once, and `main` then burns 300 ms in `outside`
//   recurses   instead it calls itself, and each of the three levels burns 100 ms
//   hangs      instead it prints "hanging", and never returns
//   crashes    instead it writes through a null pointer in `faults`
//   hoards     instead it uses up all memory
//   repeats    calls 100, 110, 120 and so on up to 190 sleep 120 ms
//
// Meanwhile a bystander burns, and between calls `main` burns in `outside`. With a second argument
// there are that many calls.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

#include "burn.h"

extern "C" {

std::string how;
int requests[2], replies[2];
void* volatile kept;

KEEP void usual() { BURN(1); }
KEEP void rare(int ms) { BURN(ms); }
KEEP void outside(int ms) { BURN(ms); }
KEEP void query() { BURN(100); }
KEEP void faults() { *static_cast<volatile int*>(kept) = 1; }

KEEP void asks_backend() {
  char byte = 0;
  if (write(requests[1], &byte, 1) != 1 || read(replies[0], &byte, 1) != 1) abort();
}

KEEP void backend() {
  for (char byte = 0; read(requests[0], &byte, 1) == 1;) {
    query();
    usleep(100000);
    if (write(replies[1], &byte, 1) != 1) abort();
  }
}

KEEP void bystander() {
  for (;; usleep(5000)) BURN(1);
}

KEEP void allocates(int blocks, size_t size) {
  for (int i = 0; i < blocks; i++) kept = malloc(size);
}

KEEP int handle(int request, int depth) {
  if (how == "repeats" && request >= 100 && request < 200 && request % 10 == 0) {
    usleep(120000);
  } else if (request != 100) {
    usual();
    if (how == "allocates") allocates(1, 1000);
  } else if (how == "burns") {
    rare(200);
  } else if (how == "waits") {
    asks_backend();
  } else if (how == "allocates") {
    usleep(200000);
    allocates(10, 1000000);
  } else if (how == "throws") {
    throw request;
  } else if (how == "recurses") {
    rare(100);
    if (depth < 2) handle(request, depth + 1);
  } else if (how == "hangs") {
    puts("hanging");
    fflush(stdout);
    pause();
  } else if (how == "crashes") {
    faults();
  } else {
    for (;;) memset(kept = malloc(1 << 20), 1, 1 << 20);
  }
  NO_TAIL_CALL();
  return request;
}
}

int main(int argc, char** argv) {
  how = argv[1];
  if (pipe(requests) != 0 || pipe(replies) != 0) return 2;
  std::thread(backend).detach();
  std::thread(bystander).detach();
  const int calls = argc > 2 ? atoi(argv[2]) : 300;
  for (int request = 0; request < calls; request++) {
    try {
      handle(request, 0);
    } catch (int) {
      outside(300);
    }
    if (request % 10 == 0) outside(2);
  }
}
