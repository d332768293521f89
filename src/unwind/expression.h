#pragma once

#include <cstdint>
#include <optional>

#include "base/byte_reader.h"
#include "unwind/machine.h"

namespace unspool::unwind {

// Evaluates a DWARF expression whose stack starts with `initial`, if that is given. Returns nothing
// if the expression is damaged, runs too long, or needs a register or memory that we don't have.
std::optional<uint64_t> evaluate(ByteSpan expression, const Registers& registers, Machine& machine,
                                 std::optional<uint64_t> initial = std::nullopt);

}  // namespace unspool::unwind
