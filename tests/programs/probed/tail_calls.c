// Functions that end by jumping to others. argv[1] names what to do.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "probed.h"

PROBED long shared(long n) {
  USE(n);
  return n + 1;
}

// This keeps its own probes out of the bytes that report_probes() compares.
__attribute__((aligned(32))) PROBED long to_shared(long n) { return shared(2 * n); }

static __attribute__((noinline)) long helper(long n) {
  USE(n);
  return n + 5;
}

PROBED long to_own_helper(long n) { return helper(3 * n); }

PROBED long through_pointer(long (*function)(long), long n) { return function(n); }

PROBED void* to_memset(void* block, size_t size) { return memset(block, 0, size); }

static long call_indirectly(long (*function)(long), long n) {
  __asm__ volatile("" : "+r"(function));
  return function(n);
}

// Prints how many bytes of this function differ from those in the program's file.
static void report_probes(void) {
  // NOLINTNEXTLINE(*-reserved-identifier, *-identifier-naming, cert-dcl*)
  extern const char __ehdr_start[];
  const unsigned char* code = (const unsigned char*)shared;
  unsigned char stored[8];
  FILE* self = fopen("/proc/self/exe", "rb");
  if (self == NULL) return;
  fseek(self, (const char*)code - __ehdr_start, SEEK_SET);
  const size_t size = fread(stored, 1, sizeof stored, self);
  fclose(self);
  int changed = 0;
  for (size_t i = 0; i < size; i++) changed += code[i] != stored[i];
  printf("shared has %d changed bytes\n", changed);
}

int main(int argc, char** argv) {
  char block[64];
  if (argc > 1 && strcmp(argv[1], "indirectly") == 0) {
    USE(call_indirectly(to_shared, 10));
    USE(call_indirectly(to_own_helper, 10));
  } else {
    USE(to_shared(10));
    USE(to_memset(block, sizeof block));
    USE(through_pointer(shared, 7));
    USE(shared(0));
  }
  USE(shared(100));
  report_probes();
  return 0;
}
