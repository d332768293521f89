// A library to preload into Unspool. The second timer that its collection thread enables takes a
// second to start, as if the kernel were holding a lock.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

int ioctl(int fd, unsigned long request, void* argument) {
  static int enabled;
  char thread[16] = "";
  prctl(PR_GET_NAME, thread);
  if (request == PERF_EVENT_IOC_ENABLE && strcmp(thread, "unspool-collect") == 0 &&
      ++enabled == 2) {
    fputs("stalled\n", stderr);
    sleep(1);
  }
  int (*const next)(int, unsigned long, void*) = dlsym(RTLD_NEXT, "ioctl");
  return next(fd, request, argument);
}
