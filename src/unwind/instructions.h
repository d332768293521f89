#pragma once

#include <cstdint>
#include <optional>

#include "unwind/frame_rules.h"

// The few machine-code patterns that say something about a frame where no rules do.
namespace unspool::unwind {

// Enough for any of the patterns below.
constexpr size_t kPatternBytes = 16;

// The length of the jump through the global offset table that `code` starts with, or zero.
size_t stub_size(Architecture architecture, ByteSpan code);

bool is_sigreturn(Architecture architecture, ByteSpan code);

// The offset in `code` of what Boost.Context has a fiber's first function return to, if it is
// there.
std::optional<size_t> find_boost_fiber_root(Architecture architecture, ByteSpan code);

// Whether `code` starts with an instruction that runs only while the function has no frame.
bool is_outside_frame(Architecture architecture, ByteSpan code);

bool ends_in_system_call(Architecture architecture, ByteSpan code);

// Whether x86-64 `code`, read straight through, leaves more than a word of its stack unwritten.
enum class Locals : uint8_t { none, maybe_released, held };
Locals locals_after(ByteSpan code);

// The length of a program's entry code, to its final jump or trap.
size_t entry_code_size(Architecture architecture, ByteSpan code);

struct Call {
  // From the end of the instruction, if the target is in the instruction.
  std::optional<int64_t> displacement;
};

// The call that `code` ends in, if it ends in one.
std::optional<Call> trailing_call(Architecture architecture, ByteSpan code);

}  // namespace unspool::unwind
