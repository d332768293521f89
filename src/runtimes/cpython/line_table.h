#pragma once

#include "base/byte_reader.h"

namespace unspool::runtimes::cpython {

// Returns the line of an instruction in Python 3.MINOR, or zero if it has none. `position` is as
// the walker gives it: f_lasti up to 3.10, and then bytes from the first instruction.
uint32_t line_of(int minor, ByteSpan table, uint32_t first_line, int32_t position);

}  // namespace unspool::runtimes::cpython
