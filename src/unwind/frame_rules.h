#pragma once

#include <absl/functional/function_ref.h>

#include <array>
#include <cstdint>
#include <string_view>

#include "base/address.h"
#include "base/byte_reader.h"
#include "bpf/abi.h"

namespace unspool::unwind {

enum class Architecture : uint8_t { x86_64, arm64 };

constexpr Architecture kHostArchitecture = UNSPOOL_X86 ? Architecture::x86_64 : Architecture::arm64;

constexpr uint8_t stack_pointer(Architecture architecture) {
  return architecture == Architecture::x86_64 ? abi::X86_SP : abi::ARM64_SP;
}
constexpr uint8_t frame_pointer(Architecture architecture) {
  return architecture == Architecture::x86_64 ? abi::X86_FP : abi::ARM64_FP;
}

// How to find one of the caller's registers.
struct RegisterRule {
  enum class Kind : uint8_t {
    unchanged,
    undefined,
    at_offset,      // Stored `value` bytes from the canonical frame address (CFA).
    is_offset,      // The CFA plus `value`.
    in_register,    // In register `value`.
    at_expression,  // Stored at the address that expression `value` yields.
    is_expression,
  };

  Kind kind = Kind::unchanged;
  int32_t value = 0;
};

// Says how to unwind from one address: it is a row of DWARF's call-frame table. It is a plain value
// that any thread may use, but `expressions` points into the FrameSection that produced it.
struct FrameRules {
  enum class Kind : uint8_t {
    ordinary,
    signal,        // The caller was interrupted, rather than having made a call.
    sigreturn,     // The kernel's signal frame is at the stack pointer; nothing else here applies.
    stack_switch,  // The caller may be on another stack.
    dead_end,      // There is a caller, but nothing says where.
    goroutine,     // Go's morestack. On the system stack, only Go's heap locates the caller.
  };

  // These return the rules on entry to any function, in code that keeps a frame pointer, and in a
  // frame that has no caller.
  static FrameRules at_entry(Architecture architecture);
  static FrameRules with_frame_pointer(Architecture architecture);
  static FrameRules outermost(Architecture architecture);

  // Returns the expression whose length prefix is at `position` in `expressions`.
  ByteSpan expression(int32_t position) const;

  const RegisterRule& return_address() const { return registers[return_address_register]; }
  bool is_outermost() const { return return_address().kind == RegisterRule::Kind::undefined; }

  Kind kind = Kind::ordinary;
  bool cfa_is_expression = false;
  uint8_t cfa_register = 0;
  uint8_t return_address_register = 0;
  int32_t cfa_expression = 0;
  int64_t cfa_offset = 0;
  std::array<RegisterRule, abi::REGISTER_COUNT> registers{};
  ByteSpan expressions;
};

// A half-open range of addresses in an object file. It is a plain value that any thread may use.
struct AddressRange {
  ElfAddress begin;
  ElfAddress end;

  bool contains(ElfAddress address) const { return begin <= address && address < end; }
  uint64_t size() const { return end - begin; }
};

// A RowVisitor is given rows in order of address, and returns whether it wants more.
using RowVisitor = absl::FunctionRef<bool(AddressRange, const FrameRules&)>;

}  // namespace unspool::unwind
