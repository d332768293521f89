// A Node.js add-on that, as it is loaded, runs the Python program in the variable SCRIPT.
#include <stdlib.h>

// NOLINTBEGIN(readability-identifier-naming)
void Py_Initialize(void);
int PyRun_SimpleString(const char* script);
// NOLINTEND(readability-identifier-naming)

void* napi_register_module_v1(void* environment, void* exports) {
  (void)environment;
  Py_Initialize();
  PyRun_SimpleString(getenv("SCRIPT"));
  return exports;
}
