// Writes a title over its arguments and environment, as Redis, nginx and PostgreSQL do, and then
// works in a child.
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

KEEP void serve(void) { BURN(30); }

int main(int argc, char** argv, char** environment) {
  (void)argc;
  BURN(30);
  char* end = argv[0];
  for (char** entry = environment; *entry != NULL; ++entry) end = strchr(*entry, '\0');
  memset(argv[0], 0, end - argv[0]);
  memcpy(argv[0], "title", sizeof "title");
  if (fork() == 0) serve();
  wait(NULL);
  return 0;
}
