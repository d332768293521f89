#pragma once

#include <cstdint>
#include <optional>

#include "unwind/frame_rules.h"

// These functions recognize the few machine-code patterns that say something about a frame where no
// rules do.
namespace unspool::unwind {

// This many bytes are enough to match any of the patterns below.
constexpr size_t kPatternBytes = 16;

// If `code` starts with a PLT stub's jump through the global offset table, returns the length up to
// the end of that jump. Otherwise returns zero.
size_t stub_size(Architecture architecture, ByteSpan code);

bool is_sigreturn(Architecture architecture, ByteSpan code);

// Boost.Context makes a fiber's first function return to a fixed piece of code, the fiber's root.
// Returns the offset of that root, if `code` contains it.
std::optional<size_t> find_boost_fiber_root(Architecture architecture, ByteSpan code);

// Whether `code` starts with an instruction that runs only while the function has no frame.
bool is_outside_frame(Architecture architecture, ByteSpan code);

bool ends_in_system_call(Architecture architecture, ByteSpan code);

// Whether x86-64 `code`, read straight through, reserves more than one word of stack for locals
// without writing it, and whether a later instruction may have released that space.
enum class Locals : uint8_t { none, maybe_released, held };
Locals locals_after(ByteSpan code);

// Returns the length of a program's entry code, up to the end of its final jump or trap.
size_t entry_code_size(Architecture architecture, ByteSpan code);

struct Call {
  // The target's distance from the end of the instruction. An indirect call has none.
  std::optional<int64_t> displacement;
};

// Returns the call instruction that `code` ends in, if it ends in one.
std::optional<Call> trailing_call(Architecture architecture, ByteSpan code);

}  // namespace unspool::unwind
