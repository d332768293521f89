// Prints one row of src/runtimes/cpython/layouts.inc, from the headers that it is compiled with.
#define Py_BUILD_CORE
#include <Python.h>

#include <stddef.h>

#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe_structs.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

#define VALUE(name, value) printf("     .%s = %d,\n", #name, (int)(value))
#define OFFSET(name, type, member) VALUE(name, offsetof(type, member))
#define END(type, member) (offsetof(type, member) + sizeof((type*)0)->member)

static void print_threads(void) {
  OFFSET(runtime_interpreters, _PyRuntimeState, interpreters.head);
  OFFSET(interpreter_next, PyInterpreterState, next);
#if PY_MINOR_VERSION >= 11
  OFFSET(interpreter_threads, PyInterpreterState, threads.head);
#else
  OFFSET(interpreter_threads, PyInterpreterState, tstate_head);
#endif
  OFFSET(thread_next, PyThreadState, next);
  OFFSET(thread_id, PyThreadState, thread_id);
#if PY_MINOR_VERSION >= 13
  OFFSET(thread_frame, PyThreadState, current_frame);
#elif PY_MINOR_VERSION >= 11
  OFFSET(thread_frame, PyThreadState, cframe);
  OFFSET(cframe_frame, _PyCFrame, current_frame);
  OFFSET(cframe_previous, _PyCFrame, previous);
#else
  OFFSET(thread_frame, PyThreadState, frame);
#endif
}

static void print_frames(void) {
#if PY_MINOR_VERSION >= 11
  VALUE(frame_size, END(_PyInterpreterFrame, owner));
  OFFSET(frame_previous, _PyInterpreterFrame, previous);
#else
  VALUE(frame_size, END(PyFrameObject, f_lasti));
  OFFSET(frame_previous, PyFrameObject, f_back);
  OFFSET(frame_code, PyFrameObject, f_code);
  OFFSET(frame_position, PyFrameObject, f_lasti);
#endif
#if PY_MINOR_VERSION >= 13
  OFFSET(frame_code, _PyInterpreterFrame, f_executable);
  OFFSET(frame_position, _PyInterpreterFrame, instr_ptr);
#elif PY_MINOR_VERSION >= 11
  OFFSET(frame_code, _PyInterpreterFrame, f_code);
  OFFSET(frame_position, _PyInterpreterFrame, prev_instr);
#endif
#if PY_MINOR_VERSION >= 12
  OFFSET(frame_entry, _PyInterpreterFrame, owner);
  VALUE(least_entry_value, FRAME_OWNED_BY_FRAME_OBJECT + 1);
#elif PY_MINOR_VERSION == 11
  OFFSET(frame_entry, _PyInterpreterFrame, is_entry);
  VALUE(least_entry_value, 1);
#endif
}

static void print_objects(void) {
  OFFSET(object_type, PyObject, ob_type);
#if PY_MINOR_VERSION >= 10
  VALUE(code_size, END(PyCodeObject, co_linetable));
#else
  VALUE(code_size, END(PyCodeObject, co_lnotab));
#endif
#if PY_MINOR_VERSION >= 11
  OFFSET(code_name, PyCodeObject, co_qualname);
#else
  OFFSET(code_name, PyCodeObject, co_name);
#endif
  OFFSET(code_file, PyCodeObject, co_filename);
#if PY_MINOR_VERSION >= 10
  OFFSET(code_lines, PyCodeObject, co_linetable);
#else
  OFFSET(code_lines, PyCodeObject, co_lnotab);
#endif
  OFFSET(code_first_line, PyCodeObject, co_firstlineno);
#if PY_MINOR_VERSION >= 12
  OFFSET(code_version, PyCodeObject, co_version);
#endif
#if PY_MINOR_VERSION >= 11
  OFFSET(code_instructions, PyCodeObject, co_code_adaptive);
#endif
  OFFSET(string_length, PyASCIIObject, length);
  OFFSET(string_hash, PyASCIIObject, hash);
  OFFSET(string_state, PyASCIIObject, state);
  VALUE(ascii_data, sizeof(PyASCIIObject));
  VALUE(unicode_data, sizeof(PyCompactUnicodeObject));
  OFFSET(bytes_length, PyVarObject, ob_size);
  OFFSET(bytes_data, PyBytesObject, ob_sval);
}

// From 3.13 _PyRuntime starts with a table of offsets. These say where in it to find those that
// are free to change within a version.
static void print_own_offsets(void) {
#if PY_MINOR_VERSION >= 13
  OFFSET(runtime_interpreters, _Py_DebugOffsets, runtime_state.interpreters_head);
  OFFSET(interpreter_next, _Py_DebugOffsets, interpreter_state.next);
  OFFSET(interpreter_threads, _Py_DebugOffsets, interpreter_state.threads_head);
#endif
}

int main(void) {
  const char* entry = PY_MINOR_VERSION >= 12   ? "ENTRY_FRAME"
                      : PY_MINOR_VERSION == 11 ? "ENTRY_FLAG"
                                               : "EVERY_FRAME";
  printf("{%d,\n {\n     .entry = abi::CPYTHON_%s,\n", PY_MINOR_VERSION, entry);
  print_threads();
  print_frames();
  print_objects();
  printf(" },\n {\n");
  print_own_offsets();
  printf(" }},\n");
  return 0;
}
