#pragma once

#include <optional>
#include <string_view>

#include "unwind/frame_rules.h"

namespace unspool::probes {

using unwind::Architecture;
using unwind::kHostArchitecture;

// The order of x86-64's pt_regs. On arm64 it is that of the registers' numbers.
enum X86Register : uint8_t {
  kR15,
  kR14,
  kR13,
  kR12,
  kBp,
  kBx,
  kR11,
  kR10,
  kR9,
  kR8,
  kAx,
  kCx,
  kDx,
  kSi,
  kDi,
  kIp = 16,
  kSp = 19
};

// Where the kernel's pt_regs keeps a register, by its DWARF number. None for those that it lacks.
std::optional<unsigned> register_index(Architecture architecture, uint64_t dwarf_number);
// The same by any of its assembler names, such as "rdi", "edi" or "w3".
std::optional<unsigned> register_index(Architecture architecture, std::string_view name);
unsigned stack_pointer_index(Architecture architecture);
unsigned program_counter_index(Architecture architecture);

}  // namespace unspool::probes
