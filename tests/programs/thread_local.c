// With -DLIBRARY, or without -DSPLIT, this defines the thread-local variable `wanted`. Without
// -DLIBRARY it is a program, which loads the library that its argument names, if it has one. Three
// threads then print their thread pointers and the variable's address, or zero for the last, which
// never touches it. They live until standard input ends.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#ifndef LINKAGE
#define LINKAGE
#endif
#ifndef PADDING
#define PADDING 3
#endif

#if defined LIBRARY || !defined SPLIT
LINKAGE __thread char before[PADDING] __attribute__((aligned(64))) = {1};
LINKAGE __thread long wanted;
LINKAGE __thread char after[5];

void* address_of_wanted(void) {
  before[0]++;
  after[0]++;
  wanted++;
  return &wanted;
}
#else
__attribute__((weak)) void* address_of_wanted(void);
__thread int own = 1;  // This puts the program's block before the library's.
#endif

#ifndef LIBRARY
static void* report(void* function) {
  void* (*const address_of)(void) = (void* (*)(void))function;
  dprintf(1, "%p %lx\n", __builtin_thread_pointer(), address_of ? (long)address_of() : 0);
  char byte = 0;
  return (void*)read(0, &byte, 1);
}

int main(int argc, char** argv) {
  void* function = (void*)address_of_wanted;
#ifdef SPLIT
  if (argc > 1) function = dlsym(dlopen(argv[1], RTLD_NOW), "address_of_wanted");
#endif
  pthread_t thread;
  pthread_create(&thread, NULL, report, function);
  pthread_create(&thread, NULL, report, NULL);
  report(function);
  return 0;
}
#endif
