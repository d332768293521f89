#pragma once

#include <string_view>

#include "runtimes/code.h"

namespace unspool::runtimes::jit {

// Reduces a JIT's label for some code to the function, without its tier, signature or position, so
// that all compilations of one function are one. A label in no known style is kept whole.
SourcePosition tidy_name(std::string_view label);

}  // namespace unspool::runtimes::jit
