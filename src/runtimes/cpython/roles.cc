#include "runtimes/cpython/roles.h"

#include <algorithm>
#include <optional>

#include "elf/symbol_table.h"

namespace unspool::runtimes::cpython {
namespace {

constexpr std::string_view kLoop = "_PyEval_EvalFrameDefault";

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

// The compiler moves the loop's rare paths to a function of their own, which in a stripped file has
// no name. On x86-64 it is where most of the loop's long conditional jumps go that leave it.
std::optional<unwind::AddressRange> find_cold_part(const elf::File& file,
                                                   const unwind::CallFrameInfo& frame_info,
                                                   unwind::AddressRange loop) {
  constexpr size_t kJumpSize = 6;
  constexpr int kLeastJumps = 16;
  if (frame_info.architecture() != unwind::Architecture::x86_64) return std::nullopt;
  const Bytes code = file.read(loop.begin, loop.size());
  absl::btree_map<ElfAddress, int> jumps;
  for (size_t at = 0; at + kJumpSize <= code.size(); ++at) {
    if (code[at] != 0x0f || (code[at + 1] & 0xf0) != 0x80) continue;
    const int64_t distance = ByteReader(ByteSpan(code).subspan(at + 2)).read<int32_t>();
    const ElfAddress target = loop.begin + at + kJumpSize + static_cast<uint64_t>(distance);
    if (loop.contains(target)) continue;
    if (const auto function = frame_info.function_at(target)) ++jumps[function->begin];
  }
  const auto most = std::ranges::max_element(jumps, {}, [](const auto& to) { return to.second; });
  if (most == jumps.end() || most->second < kLeastJumps) return std::nullopt;
  return frame_info.function_at(most->first);
}

}  // namespace

RoleMap find_roles(const elf::File& file, const unwind::CallFrameInfo& frame_info) {
  elf::SymbolTable symbols = elf::SymbolTable::read_full(file);
  if (symbols.empty()) symbols = elf::SymbolTable::read_dynamic(file);
  RoleMap roles;
  for (const elf::Symbol& symbol : symbols) {
    if (!symbol.is_function()) continue;
    const unwind::AddressRange range{symbol.address, symbol.address + symbol.size};
    if (symbol.name == kLoop) {
      if (const auto cold = find_cold_part(file, frame_info, range)) roles.add(*cold, Role::loop);
    }
    if (symbol.name.starts_with(kLoop)) {
      roles.add(range, Role::loop);
    } else if (is_dispatch(symbol.name)) {
      roles.add(range, Role::dispatch);
    }
  }
  return roles;
}

}  // namespace unspool::runtimes::cpython
