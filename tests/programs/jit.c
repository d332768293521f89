// jit MODE: an x86-64 JIT whose one function calls back into C.
//   map      names it in a perf map
//   late     does so only as it exits
//   reuse    makes two functions at one address, one after the other
//   dump     does that in a jitdump, with lines
//   unwind   makes a function with no frame pointer, and puts its unwind rules in a jitdump
//   forever  names it in a perf map, and never ends
//   silent   names nothing
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "burn.h"

typedef void (*Callback)(void);

// push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret
static const uint8_t kWithFramePointer[8] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
// push %rbp; xor %ebp,%ebp; nop; call *%rdi; pop %rbp; ret
static const uint8_t kWithout[8] = {0x55, 0x31, 0xed, 0x90, 0xff, 0xd7, 0x5d, 0xc3};

// clang-format off
static const uint8_t kUnwindRules[48] = {
    20, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, 16, 1, 0x1b,  // A common entry:
    0x0c, 7, 8, 0x90, 1, 0, 0,                     // the CFA is %rsp + 8, the return address below.
    20, 0, 0, 0, 28, 0, 0, 0, 0xd8, 0xff, 0xff, 0xff, 8, 0, 0, 0, 0,  // The 8 bytes before these:
    0x41, 0x0e, 16, 0x86, 2, 0, 0,                 // after the push, %rsp + 16, and %rbp is saved.
};
// clang-format on

static uint8_t* code;
static int dump;

KEEP static void first_callback(void) { BURN(300); }
KEEP static void second_callback(void) { BURN(301); }

KEEP static void run(Callback callback) {
  ((void (*)(Callback))code)(callback);
  NO_TAIL_CALL();
}

static void add_to_map(const char* label) {
  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  const int map = open(path, O_WRONLY | O_CREAT | O_APPEND, 0644);
  dprintf(map, "%lx 8 %s\n", (unsigned long)code, label);
  close(map);
}

static void put(const void* bytes, size_t size) {
  if (write(dump, bytes, size) < 0) _exit(1);
}

static void open_dump(void) {
  char path[64];
  snprintf(path, sizeof path, "jit-%d.dump", getpid());
  dump = open(path, O_RDWR | O_CREAT | O_TRUNC, 0644);
  const uint32_t header[10] = {0x4a695444, 1, sizeof header, 62, 0, (uint32_t)getpid()};
  put(header, sizeof header);
  if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, dump, 0) == MAP_FAILED) _exit(1);
}

static void start_record(uint32_t kind, uint64_t body_size) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  const uint64_t header[2] = {kind | (16 + body_size) << 32, now.tv_sec * 1000000000 + now.tv_nsec};
  put(header, sizeof header);
}

static void add_to_dump(const char* label, uint64_t line) {
  const uint64_t address = (uint64_t)code;
  const uint64_t lines[4] = {address, 1, address, line};
  start_record(2, sizeof lines + sizeof "shop.toy");
  put(lines, sizeof lines);
  put("shop.toy", sizeof "shop.toy");

  const uint64_t load[5] = {0, address, address, 8, line};
  start_record(0, sizeof load + strlen(label) + 1 + 8);
  put(load, sizeof load);
  put(label, strlen(label) + 1);
  put(code, 8);

  // Whenever it is read, a busy JIT's file has only just been written.
  const struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = time(NULL) + 60}};
  futimens(dump, times);
}

int main(int count, char** arguments) {
  const char* mode = count > 1 ? arguments[1] : "";
#define IS(name) (strcmp(mode, name) == 0)
  code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, IS("unwind") ? kWithout : kWithFramePointer, 8);
  if (IS("dump") || IS("unwind")) open_dump();
  if (IS("unwind")) {
    const uint64_t sizes[3] = {sizeof kUnwindRules, 0, 0};
    start_record(4, sizeof sizes + sizeof kUnwindRules);
    put(sizes, sizeof sizes);
    put(kUnwindRules, sizeof kUnwindRules);
  }
  if (dump != 0) add_to_dump("first", 11);
  if (IS("map") || IS("reuse") || IS("forever")) add_to_map("JS:*first /srv/shop.js:11:3");
  if (IS("forever")) dprintf(1, "running\n");
  do run(first_callback);
  while (IS("forever"));

  if (IS("late")) add_to_map("first");
  if (IS("reuse")) add_to_map("second");
  if (IS("dump")) add_to_dump("second", 22);
  if (IS("reuse") || IS("dump")) run(second_callback);
  return 0;
}
