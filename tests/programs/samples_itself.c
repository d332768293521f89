// Fires OpenTelemetry's memory probes for one block in ten, as a program with its own sampler
// would. It waits for the file "go", and then allocates 300,000 bytes and frees 200,000 of them.
#include <stdio.h>
#include <stdlib.h>
#include <sys/sdt.h>
#include <unistd.h>

#include "burn.h"

static void* blocks[3000];

// The probe's arguments are in memory, in a register and in the instruction.
KEEP void allocates(long index, int size) {
  blocks[index] = malloc(size);
  void* volatile block = blocks[index];
  if (index % 10 == 0) STAP_PROBE3(otel_memory, alloc, block, size, 1000);
  NO_TAIL_CALL();
}

int main(int argc, char** argv) {
  puts(argv[0]);
  fflush(stdout);
  while (access("go", F_OK) != 0) usleep(10000);
  for (long i = 0; i < 3000; i++) allocates(i, 99 + argc);
  for (long i = 0; i < 2000; i++) {
    void* volatile block = blocks[i];
    if (i % 10 == 0) STAP_PROBE1(otel_memory, free, block);
    free(block);
  }
}
