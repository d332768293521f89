#include "runtimes/cpython/roles.h"

#include <algorithm>
#include <array>

namespace unspool::runtimes::cpython {
namespace {

bool is_dispatch(std::string_view name) {
  constexpr auto kPrefixes = std::to_array<std::string_view>({
      "Eval_EvalCode",
      "Eval_EvalFrame",
      "Eval_Vector",
      "Function_Vectorcall",
      "Object_Call",
      "Object_FastCall",
      "Object_MakeTpCall",
      "Object_Vectorcall",
      "Vectorcall_Call",
      "_CallBuiltin",
      "_CallMethodDescriptor",
      "_VectorCall",
      "_BuiltinCall",
      "CFunction_Call",
  });
  constexpr auto kLocalPrefixes = std::to_array<std::string_view>({
      "_TAIL_CALL_",
      "call_function",
      "cfunction_call",
      "cfunction_vectorcall",
      "do_call_core",
      "function_code_fastcall",
      "method_vectorcall",
      "object_vacall",
      "vectorcall_",
  });
  const auto starts_name = [&](std::string_view prefix) { return name.starts_with(prefix); };
  if (!name.starts_with("Py") && !name.starts_with("_Py")) {
    return std::ranges::any_of(kLocalPrefixes, starts_name);
  }
  name.remove_prefix(name.find("Py") + 2);
  return std::ranges::any_of(kPrefixes, starts_name);
}

}  // namespace

RoleMap find_roles(const elf::File& file, const unwind::CallFrameInfo& frame_info) {
  return RoleMap::by_names(file, frame_info, "_PyEval_EvalFrameDefault", is_dispatch);
}

}  // namespace unspool::runtimes::cpython
