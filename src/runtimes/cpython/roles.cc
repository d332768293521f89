#include "runtimes/cpython/roles.h"

namespace unspool::runtimes::cpython {
namespace {

bool is_dispatch(std::string_view name) {
  if (!starts_with_any(name, {"Py", "_Py"})) {
    return starts_with_any(name, {"_TAIL_CALL_", "call_function", "cfunction_call",
                                  "cfunction_vectorcall", "do_call_core", "function_code_fastcall",
                                  "method_vectorcall", "object_vacall", "vectorcall_"});
  }
  name.remove_prefix(name.find("Py") + 2);
  return starts_with_any(
      name,
      {"Eval_EvalCode", "Eval_EvalFrame", "Eval_Vector", "Function_Vectorcall", "Object_Call",
       "Object_FastCall", "Object_MakeTpCall", "Object_Vectorcall", "Vectorcall_Call",
       "_CallBuiltin", "_CallMethodDescriptor", "_VectorCall", "_BuiltinCall", "CFunction_Call"});
}

}  // namespace

RoleMap find_roles(const elf::File& file, const unwind::CallFrameInfo& frame_info) {
  return RoleMap::by_names(file, frame_info, "_PyEval_EvalFrameDefault", is_dispatch);
}

}  // namespace unspool::runtimes::cpython
