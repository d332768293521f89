#pragma once

#include <optional>
#include <string_view>

#include "unwind/frame_rules.h"

namespace unspool::probes {

using unwind::Architecture;
using unwind::kHostArchitecture;

// Indexes into x86-64's pt_regs. arm64 needs no such list, as its pt_regs is in order of register
// number.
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

// Returns a register's index in the kernel's pt_regs, given its DWARF number, or none if pt_regs
// lacks the register.
std::optional<unsigned> register_index(Architecture architecture, uint64_t dwarf_number);
// Returns a register's index in pt_regs, given any of its assembler names, such as "rdi", "edi" or
// "w3".
std::optional<unsigned> register_index(Architecture architecture, std::string_view name);
unsigned stack_pointer_index(Architecture architecture);
unsigned program_counter_index(Architecture architecture);
// Go code keeps the address of its goroutine's record in this register.
unsigned goroutine_index(Architecture architecture);

}  // namespace unspool::probes
