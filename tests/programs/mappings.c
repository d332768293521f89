// Unusual ways of having code mapped. argv[1] picks one.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "burn.h"

enum { kPage = 4096, kReadWrite = PROT_READ | PROT_WRITE };
typedef void Function(void);

extern char etext[];

static void require(int condition, const char* what) {
  if (condition) return;
  perror(what);
  exit(1);
}

static char* map_anonymous(size_t size) {
  char* memory = mmap(NULL, size, kReadWrite, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(memory != MAP_FAILED, "mmap");
  return memory;
}

static Function* load(const char* path, void** library) {
  *library = dlopen(path, RTLD_NOW);
  require(*library != NULL, path);
  return (Function*)dlsym(*library, "entry");
}

KEEP void leaf(void) { BURN(200); }

KEEP void calls(Function* function, int times) {
  for (int i = 0; i < times; i++) function();
  NO_TAIL_CALL();
}

// For tests that attach: spins once it has said so.
static void announce_and_spin(Function* function) {
  puts("ready");
  fflush(stdout);
  calls(function, 1 << 20);
}

// All executable and from a file, so that a profiler can ignore none of them.
static void map_many(int count) {
  int self = open("/proc/self/exe", O_RDONLY);
  for (int i = 0; i < count; i++) {
    require(mmap(NULL, kPage, PROT_READ | PROT_EXEC, MAP_PRIVATE, self, 0) != MAP_FAILED, "mmap");
  }
}

static void load_many(int count) {
  for (int i = 0; i < count; i++) {
    char path[32];
    void* library;
    snprintf(path, sizeof path, "./lib%d.so", i);
    Function* entry = load(path, &library);
    if (i % 100 == 99) calls(entry, 1);
  }
}

// As databases do to save on TLB misses: the same code at the same address, with no file.
static void move_code_to_huge_pages(void) {
  char* start = (char*)((unsigned long)leaf & -kPage);
  size_t size = (etext - start + kPage - 1) & -kPage;
  char* copy = map_anonymous(size);
  madvise(copy, size, MADV_HUGEPAGE);
  memcpy(copy, start, size);
  mprotect(copy, size, kReadWrite | PROT_EXEC);
  require(mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) == start, "mremap");
  mprotect(start, size, PROT_READ | PROT_EXEC);
}

// The generated x86-64 code calls leaf.
KEEP void runs_generated(const char* code, size_t size) {
  char* memory = map_anonymous(kPage);
  memcpy(memory, code, size);
  mprotect(memory, kPage, PROT_READ | PROT_EXEC);
  ((void (*)(Function*))memory)(leaf);
  NO_TAIL_CALL();
}

static void exec_from_memory(char** command) {
  int image = memfd_create("image", MFD_CLOEXEC);
  require(sendfile(image, open(*command, O_RDONLY), NULL, 1 << 30) > 0, "sendfile");
  unlink(*command);
  fexecve(image, command, environ);
  require(0, "fexecve");
}

static void run_and_shrink(char** paths) {
  for (int i = 0; paths[i]; i++) {
    void* library;
    calls(load(paths[i], &library), 1);
    dlclose(library);
    require(truncate(paths[i], i * 1000L) == 0, "truncate");
  }
}

int main(int argc, char** argv) {
  const char* shape = argv[1];
  void* library;
  if (!strcmp(shape, "many-mappings")) {
    map_many(60000);
    Function* entry = load(argv[2], &library);
    if (argc > 3) announce_and_spin(entry);
    calls(entry, 100);
  }
  if (!strcmp(shape, "many-libraries")) load_many(atoi(argv[2]));
  if (!strcmp(shape, "library")) calls(load(argv[2], &library), atoi(argv[3]));
  if (!strcmp(shape, "spins-in-library")) announce_and_spin(load(argv[2], &library));
  if (!strcmp(shape, "huge-pages")) {
    move_code_to_huge_pages();
    if (argc > 2) announce_and_spin(leaf);
    calls(leaf, 1);
  }
  // push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret
  if (!strcmp(shape, "generated")) runs_generated("\x55\x48\x89\xe5\xff\xd7\x5d\xc3", 8);
  // push %rbp; xor %ebp,%ebp; call *%rdi; pop %rbp; ret
  if (!strcmp(shape, "generated-bare")) runs_generated("\x55\x31\xed\xff\xd7\x5d\xc3", 7);
  if (!strcmp(shape, "memfd")) exec_from_memory(argv + 2);
  if (!strcmp(shape, "shrinks")) run_and_shrink(argv + 2);
  return 0;
}
