#pragma once

#include <optional>

#include "probes/types/meaning.h"

namespace unspool::probes {

// The names for one kind of a system call's flags or commands, with this architecture's values.
struct ConstantSet {
  std::string_view parameters;  // Those that take them, by call and position: "open:1 openat:2".
  std::span<const NamedBits> names;
};

std::span<const ConstantSet> constant_sets();
// Returns the value of a name in any set, such as "O_CREAT" or "SIGKILL".
std::optional<int64_t> system_constant(std::string_view name);

}  // namespace unspool::probes
