#pragma once

#include <optional>
#include <string_view>

#include "probes/types/dwarf/types.h"

// Recognises the strings and slices of C++, Go and Rust.
namespace unspool::probes::dwarf {

// `converted` is the record as a Type, and must already have its members.
std::optional<Type::Sequence> sequence_of(const Die& record, const Type& converted, Types& types);

// Returns the type of a std::string that has only been declared, given its qualified name. Clang
// leaves the definition to the library's own debug info, which is seldom installed.
std::optional<Type> declared_string(std::string_view name);

}  // namespace unspool::probes::dwarf
