#pragma once

#include <functional>
#include <memory>

#include "runtimes/role_map.h"
#include "runtimes/runtime.h"

namespace unspool::runtimes {

// A runtime that needs to know nothing of any one process: its file decides its layout, and its
// hooks describe each function in full.
struct Interpreter {
  Layout layout;
  // This is slow, so it waits until the first stack needs the roles. This and the next are null if
  // it lists no frames.
  RoleMap (*find_roles)(const elf::File& file, const unwind::CallFrameInfo& frame_info) = nullptr;
  std::function<CodePtr(const Description&)> make_function;
  // Whether a mapping that has no file is its JIT's, and so is for its unwind hook.
  bool (*is_own_code)(const process::Mapping& mapping) = [](const process::Mapping&) {
    return false;
  };
  std::string own_code_name = "(compiled code)";  // For where no listed frame takes its place.
};

std::unique_ptr<Runtime> make_runtime(Interpreter interpreter);

// Returns a function in which a position is a line.
CodePtr function_with_lines(std::string name, std::string file, uint32_t start_line);

}  // namespace unspool::runtimes
