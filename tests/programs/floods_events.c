// Replaces one library with another while its parent, the profiler, is stopped and can't keep up.
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "burn.h"

typedef void (*Work)(void);

KEEP void before(Work work) { FOR_CPU_MS(200) work(); }
KEEP void stalled(Work work) { FOR_CPU_MS(201) work(); }
KEEP void resumed(Work work) { FOR_CPU_MS(600) work(); }

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  void* first = dlopen(argv[1], RTLD_NOW);
  before((Work)dlsym(first, "old_work"));
  kill(getppid(), SIGSTOP);
  const int self = open(argv[0], O_RDONLY);
  for (int i = 0; i < 20000; i++) {
    munmap(mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, self, 0), 4096);
  }
  dlclose(first);
  const Work work = (Work)dlsym(dlopen(argv[2], RTLD_NOW), "new_work");
  stalled(work);
  kill(getppid(), SIGCONT);
  resumed(work);
  return 0;
}
