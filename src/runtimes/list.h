#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bpf/runtimes/access.h"
#include "runtimes/runtime.h"

namespace unspool::runtimes {

// One row of bpf/runtimes/list.h, with its recogniser.
struct ListedRuntime {
  std::string_view name;
  uint8_t kind = 0;  // An abi::runtime_kind.
  abi::runtime_hooks hooks{};
  Recogniser recogniser;

  // Whether it lists frames after the native walk. Those can be read only while a sample is taken.
  bool lists_frames() const;
  // Whether a stack is incomplete without it, rather than only lacking labels.
  bool has_frames() const;
  // Whether the kernel may be without its hooks until a process needs them.
  bool is_deferred() const;
};

// Returns the runtimes of these names in the list's order, or all of them if no names are given.
// Throws if a name is unknown.
std::vector<ListedRuntime> choose_runtimes(const std::optional<std::vector<std::string>>& names);

}  // namespace unspool::runtimes
