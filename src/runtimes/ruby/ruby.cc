#include "base/units.h"
#include "elf/exports.h"
#include "runtimes/file_search.h"
#include "runtimes/interpreter.h"
#include "runtimes/ruby/function.h"
#include "runtimes/ruby/layout.h"

namespace unspool::runtimes::ruby {
namespace {

bool is_dispatch(std::string_view name) {
  return starts_with_any(name, {"call_cfunc_",
                                "catch_i",
                                "invoke_b",
                                "invoke_iseq_block",
                                "iterate_method",
                                "jit_exec",
                                "ractor_safe_call_cfunc_",
                                "rb_block_call",
                                "rb_call0",
                                "rb_funcall",
                                "rb_iterate",
                                "rb_vm_call",
                                "rb_vm_invoke",
                                "rb_vm_opt_send",
                                "rb_vm_send",
                                "rb_yield",
                                "vm_call",
                                "vm_exec",
                                "vm_invoke_",
                                "vm_sendish",
                                "vm_yield"});
}

// Returns the functions that `function` calls.
std::vector<unwind::AddressRange> callees_of(const elf::File& file,
                                             const unwind::CallFrameInfo& frame_info,
                                             unwind::AddressRange function) {
  std::vector<unwind::AddressRange> callees;
  for (const ElfAddress target : calls_from(file, function.begin, function.size())) {
    const auto callee = frame_info.function_at(target);
    if (callee && callee->begin == target) callees.push_back(*callee);
  }
  return callees;
}

// Each run of frames has one call of rb_vm_exec, which calls compiled code or the very large
// function that interprets. From 3.3 a stripped file names neither, but rb_iseq_eval leads to them.
RoleMap find_roles(const elf::File& file, const unwind::CallFrameInfo& frame_info) {
  constexpr uint64_t kLeastInterpreterSize = 12 * kKiB;
  RoleMap roles = RoleMap::by_names(file, frame_info, "rb_vm_exec", is_dispatch);
  std::vector<unwind::AddressRange> candidates;
  if (const auto loop = exported_function(file, frame_info, "rb_vm_exec")) {
    candidates = {*loop};
  } else if (const auto evaluate = exported_function(file, frame_info, "rb_iseq_eval")) {
    candidates = callees_of(file, frame_info, *evaluate);
  }
  for (const unwind::AddressRange loop : candidates) {
    for (const unwind::AddressRange interpreter : callees_of(file, frame_info, loop)) {
      if (interpreter.size() < kLeastInterpreterSize) continue;
      roles.add(loop, Role::loop);
      roles.add(interpreter, Role::dispatch);
      return roles;
    }
  }
  return roles;
}

std::unique_ptr<Runtime> recognise(const elf::File& file) {
  const std::optional<abi::ruby_layout> layout = identify(file);
  if (!layout) return nullptr;
  return make_runtime({
      .layout = Layout::of(*layout, true),
      .find_roles = find_roles,
      .make_function =
          [entry_size = layout->line_entry_size](const Description& description) {
            return make_function(description, entry_size);
          },
      .is_own_code = [](const process::Mapping&) { return true; },
  });
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): runtimes/list.cc declares it.
Recogniser recogniser() { return {.in_file = recognise}; }

}  // namespace unspool::runtimes::ruby
