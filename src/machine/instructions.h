#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/address.h"
#include "base/byte_reader.h"
#include "unwind/frame_rules.h"

namespace unspool::machine {

using unwind::Architecture;

// Describes as much of a machine instruction as placing probes and finding basic blocks need. It is
// a plain value, tied to no thread.
struct Instruction {
  enum class Flow : uint8_t { next, call, branch, jump, computed_jump, return_, stop };

  ElfAddress address;
  uint8_t size = 0;
  Flow flow = Flow::next;
  std::optional<ElfAddress> target;  // The target of a direct call, branch or jump.
  // An address that the instruction computes, or that it calls or jumps through.
  std::optional<ElfAddress> reference;
  bool is_switch = false;  // A computed jump that looks like a switch statement's.
  bool is_padding = false;
  bool can_be_probed = true;     // The kernel can run the instruction out of line correctly.
  bool keeps_registers = false;  // Known to leave the general registers as they are.
  bool reads_go_stack_limit = false;

  ElfAddress end() const { return address + size; }
};

// Decodes `code`, which lies at `address`, up to its end or the first bytes that can't be decoded.
std::vector<Instruction> decode_instructions(Architecture architecture, ByteSpan code,
                                             ElfAddress address);

}  // namespace unspool::machine
