#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/address.h"
#include "base/byte_reader.h"
#include "probes/types/registers.h"

namespace unspool::probes {

// As much of a machine instruction as placing probes needs.
struct Instruction {
  enum class Flow : uint8_t { next, call, branch, jump, computed_jump, return_, stop };

  ElfAddress address;
  uint8_t size = 0;
  Flow flow = Flow::next;
  std::optional<ElfAddress> target;     // Of a direct call, branch or jump.
  std::optional<ElfAddress> reference;  // An address that it forms, or calls or jumps through.
  bool is_switch = false;               // A computed jump that looks like a switch statement's.
  bool is_padding = false;
  bool can_be_probed = true;     // The kernel can run it out of line, and get it right.
  bool keeps_registers = false;  // Known to leave the general registers as they are.
  bool reads_go_stack_limit = false;

  ElfAddress end() const { return address + size; }
};

// Decodes `code`, which lies at `address`, up to its end or the first bytes that make no sense.
std::vector<Instruction> decode_instructions(Architecture architecture, ByteSpan code,
                                             ElfAddress address);

}  // namespace unspool::probes
