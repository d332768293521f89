// A stand-in for CPython 3.10, with its symbols and with its structures at their real offsets. The
// kernel's walker read it as it would the real one, which is too large to keep in a capture.

// event: uprobe:./program:mark
// expect: program;_start;main;main;total;mark 2
#include "bare.h"

struct text {
  char header[16];
  long length, hash, state, unused;
  char characters[16];
};

struct bytes {
  char header[16];
  long length, hash;
  char data[8];
};

struct code {
  long references;
  const void* type;
  char before_line[24];
  int first_line;
  char before_file[60];
  const struct text *file, *name;
  const struct bytes* lines;
};

struct frame {
  char header[24];
  struct frame* previous;
  const struct code* code;
  char before_position[56];
  int position;
};

struct thread {
  char before_frame[24];
  struct frame* frame;
  char up_to_id[152];  // The id is zero, as is the thread pointer without a C library.
};

enum { COMPACT_ASCII = 0x64 };

long PyCode_Type;
static struct thread thread;
static const void* interpreter[2] = {0, &thread};
__attribute__((section(".PyRuntime"))) const void* _PyRuntime[5] = {[4] = interpreter};

static struct text file = {.length = 7, .hash = 1, .state = COMPACT_ASCII, .characters = "shop.py"};
static struct text names[2] = {
    {.length = 4, .hash = 2, .state = COMPACT_ASCII, .characters = "main"},
    {.length = 5, .hash = 3, .state = COMPACT_ASCII, .characters = "total"}};
// The first two bytes of bytecode are one line after the function's first.
static struct bytes lines = {.length = 2, .data = {2, 1}};
static struct code functions[2] = {
    {.type = &PyCode_Type, .first_line = 10, .file = &file, .name = &names[0], .lines = &lines},
    {.type = &PyCode_Type, .first_line = 20, .file = &file, .name = &names[1], .lines = &lines}};
static struct frame frames[2] = {{.code = &functions[0]},
                                 {.previous = &frames[0], .code = &functions[1]}};

void Py_NewRef(void) {}

FUNCTION void _PyEval_EvalFrameDefault(int depth) {
  thread.frame = &frames[depth];
  if (depth == 0) {
    _PyEval_EvalFrameDefault(1);
  } else {
    mark();
  }
  thread.frame = frames[depth].previous;
}

FUNCTION void PyEval_EvalCode(void) { _PyEval_EvalFrameDefault(0); }

int main(void) {
  // The kernel's walker can't bring in a page that has never been touched.
  call(SYS_mlockall, 1, 0, 0, 0);
  PyEval_EvalCode();
  wait_for_view();
  PyEval_EvalCode();
  return 0;
}
