// Has the kernel replace two of its own return addresses, as another tracer's return probes would.
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "burn.h"

extern char __executable_start;  // NOLINT(*-reserved-identifier): the linker's name.

KEEP void leaf(void) { BURN(300); }

KEEP void middle(void) {
  const void* caller = __builtin_return_address(0);
  if ((unsigned long)((const char*)caller - &__executable_start) < (1 << 20)) exit(3);  // Unprobed.
  leaf();
  NO_TAIL_CALL();
}

KEEP void outer(void) {
  middle();
  NO_TAIL_CALL();
}

static void probe_return(void (*function)(void)) {
  struct perf_event_attr attr = {.size = sizeof attr, .config = 1};
  FILE* type = fopen("/sys/bus/event_source/devices/uprobe/type", "r");
  if (!type || fscanf(type, "%u", &attr.type) != 1) exit(2);
  fclose(type);
  attr.config1 = (unsigned long)"/proc/self/exe";
  attr.config2 = (unsigned long)((char*)function - &__executable_start);
  if (syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) < 0) exit(2);
}

int main(void) {
  probe_return(outer);
  probe_return(middle);
  outer();
  NO_TAIL_CALL();
  return 0;
}
