#pragma once

#include "runtimes/runtime.h"

namespace unspool::runtimes::ruby {

// Returns null for a method that has no name to show. `line_entry_size` is the layout's.
CodePtr make_function(const Description& description, size_t line_entry_size);

}  // namespace unspool::runtimes::ruby
