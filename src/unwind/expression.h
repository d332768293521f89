#pragma once

#include <cstdint>
#include <optional>

#include "base/byte_reader.h"
#include "unwind/machine.h"

namespace unspool::unwind {

// The value of a DWARF expression whose stack starts with `initial`, if that is given. None if it
// is damaged, runs too long, or needs a register or memory that we don't have.
std::optional<uint64_t> evaluate(ByteSpan expression, const Registers& registers, Machine& machine,
                                 std::optional<uint64_t> initial = std::nullopt);

}  // namespace unspool::unwind
