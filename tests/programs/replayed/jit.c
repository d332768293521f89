// Code made at run time and named in a perf map. One function has a frame pointer, and one not.

// event: uprobe:./program:mark
// expect: program;_start;main;framed_[j];mark 2
// expect: program;[truncated: no unwind info];frameless_[j];mark 1
#include "bare.h"

enum { ADDRESS = 0x10000000, ALL_ACCESS = 7, FIXED_ANONYMOUS = 0x32, CREATE_TO_WRITE = 0101 };

// Each function calls its argument. The first is: push rbp; mov rbp, rsp; call rdi; pop rbp; ret.
// The second, at 8, clears rbp instead.
static const char code[] = "\x55\x48\x89\xe5\xff\xd7\x5d\xc3\x55\x31\xed\xff\xd7\x5d\xc3";
static const char map[] = "10000000 8 framed\n10000008 7 frameless\n";

INLINED void write_map(void) {
  char path[32] = "/tmp/perf-";
  const long pid = call(SYS_getpid, 0, 0, 0, 0);
  int length = 10;
  long scale = 1;
  while (scale * 10 <= pid) scale *= 10;
  for (; scale > 0; scale /= 10) path[length++] = (char)('0' + (pid / scale % 10));
  for (int i = 0; i < 4; i++) path[length++] = ".map"[i];
  const long file = call(SYS_open, (long)path, CREATE_TO_WRITE, 0644, 0);
  call(SYS_write, file, (long)map, sizeof map - 1, 0);
}

int main(void) {
  typedef void (*generated)(void (*)(void));
  volatile char* memory = (char*)call(SYS_mmap, ADDRESS, 4096, ALL_ACCESS, FIXED_ANONYMOUS);
  for (unsigned i = 0; i < sizeof code; i++) memory[i] = code[i];
  write_map();
  ((generated)memory)(mark);
  wait_for_view();
  ((generated)memory)(mark);
  ((generated)(memory + 8))(mark);
  return 0;
}
