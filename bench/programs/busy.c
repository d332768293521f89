// busy allocate|switch COUNT: does that as fast as it can, and prints the nanoseconds for each.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(int argc, char** argv) {
  int pipes[2][2];
  if (argc < 3 || pipe(pipes[0]) != 0 || pipe(pipes[1]) != 0) return 2;
  const int count = atoi(argv[2]);
  const int switches = argv[1][0] == 's';
  const int is_child = switches && fork() == 0;
  const double start = now();
  for (int i = 0; i < count; i += 1 + switches) {
    char ball = 0;
    if (!switches) {
      void* volatile block = malloc(64);
      free(block);
    } else if ((!is_child && write(pipes[0][1], &ball, 1) != 1) ||
               read(pipes[!is_child][0], &ball, 1) != 1 ||
               (is_child && write(pipes[1][1], &ball, 1) != 1)) {
      return 1;
    }
  }
  if (!is_child) printf("%f\n", (now() - start) / count);
  return 0;
}
