#pragma once

#include <cstdint>
#include <optional>

#include "base/byte_reader.h"

// What a few common x86-64 instructions do. Each function takes the bytes of one instruction.
namespace unspool::probes {

// What an instruction may change besides the flags.
struct Effects {
  // Registers have a bit each, by the numbers that instructions give them.
  static constexpr uint16_t kResults = 0b101;  // rax and rdx.
  static constexpr uint16_t kStackPointer = 1 << 4;

  uint16_t registers = 0;
  bool loads = false;
  bool stores = false;
};

// Returns none for a jump or a call, and for anything but plain moves and arithmetic.
std::optional<Effects> effects_of(ByteSpan instruction);

// Whether the kernel carries the instruction out by itself when it is probed, as it has pushes,
// direct calls and direct jumps since before Linux 5.10. It single-steps the rest.
bool is_emulated_by_kernel(ByteSpan instruction);

}  // namespace unspool::probes
