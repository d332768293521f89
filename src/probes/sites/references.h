#pragma once

#include <map>
#include <vector>

#include "probes/sites/object.h"

namespace unspool::probes {

// Answers what in one object refers to an address. Decoding all of a large program would take
// seconds, so it looks for bytes that would be a reference, and decodes only the functions around
// those that are asked about.
class References {
 public:
  explicit References(Object& object);

  // The instructions that call, jump to or through, or form `address`. Bytes that might do so but
  // lie in no known function are given as an instruction that stops.
  std::vector<Instruction> to(ElfAddress address);
  // Whether a pointer to this code is in the object's data, its exports or a switch's table.
  bool is_pointed_to(ElfAddress address);
  // The instruction that holds this byte, if it is in a known function.
  const Instruction* instruction_around(ElfAddress address);

 private:
  struct Candidate {
    ElfAddress target;
    ElfAddress from;

    auto operator<=>(const Candidate&) const = default;
  };

  void scan_x86(ByteSpan code, ElfAddress start);
  void scan_arm64(ByteSpan code, ElfAddress start);
  void add_pointer(uint64_t value);
  std::vector<ElfAddress> short_jumps_to(ElfAddress address) const;
  const std::vector<Instruction>& function_around(ElfAddress address);
  bool is_switch_case(ElfAddress address);

  Object& object_;
  unwind::AddressRange code_{ElfAddress(UINT64_MAX), ElfAddress(0)};
  ElfAddress end_;                     // Of all that the object loads.
  std::vector<Candidate> candidates_;  // Sorted, as the next is.
  std::vector<ElfAddress> pointers_;
  std::map<ElfAddress, std::vector<Instruction>> functions_;
};

}  // namespace unspool::probes
