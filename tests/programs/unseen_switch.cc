// Sleeps, and hides from the profiler that launched it the switch that ends the sleep, as some
// kernels do. It takes its own entry out of the profiler's map of waits, and puts it back once it
// is running. Prints the time for which it was off its CPU, in microseconds.
#include <bpf/bpf.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "../../bpf/wait_abi.h"
#include "burn.h"

static int waits, bell[2];
static uint64_t task;
static unspool::abi::wait entry;

static long off_cpu_us() { return now_us() - cpu_us(); }

static int parents_map(const char* name) {
  const int parent = static_cast<int>(syscall(SYS_pidfd_open, getppid(), 0));
  for (int number = 0; number < 1024; number++) {
    const int copy = static_cast<int>(syscall(SYS_pidfd_getfd, parent, number, 0));
    bpf_map_info info{};
    uint32_t size = sizeof info;
    if (bpf_obj_get_info_by_fd(copy, &info, &size) == 0 && strcmp(info.name, name) == 0) {
      return copy;
    }
    close(copy);
  }
  exit(1);
}

static void* hide_and_wake(void* unused) {
  usleep(300000);
  for (const void* key = nullptr; entry.tid != static_cast<uint32_t>(getpid()); key = &task) {
    if (bpf_map_get_next_key(waits, key, &task) != 0) exit(1);
    bpf_map_lookup_elem(waits, &task, &entry);
  }
  if (bpf_map_delete_elem(waits, &task) != 0 || write(bell[1], "x", 1) != 1) exit(1);
  return unused;
}

extern "C" KEEP void sleeps() {
  char byte = 0;
  if (read(bell[0], &byte, 1) != 1) exit(1);
}

int main() {
  waits = parents_map("waits");
  pthread_t thread{};
  if (pipe(bell) != 0 || pthread_create(&thread, nullptr, hide_and_wake, nullptr) != 0) return 1;
  const long before = off_cpu_us();
  sleeps();
  BURN(50);
  if (bpf_map_update_elem(waits, &task, &entry, BPF_ANY) != 0) return 1;
  printf("%ld\n", off_cpu_us() - before);
  return 0;
}
