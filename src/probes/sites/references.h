#pragma once

#include <map>
#include <vector>

#include "probes/sites/object.h"

namespace unspool::probes {

// Finds what in one object refers to an address, on the caller's thread. Decoding all of a large
// program would take seconds, so it scans for bytes that look like references, and decodes only the
// functions around the candidates for an address that is asked about.
class References {
 public:
  explicit References(Object& object);

  // Returns the instructions that call, jump to or through, or compute `address`. Bytes that might
  // do so but lie in no known function are returned as an instruction whose flow is `stop`.
  std::vector<Instruction> to(ElfAddress address);
  // Whether a pointer to `address` is in the object's data, its exports or a switch's table.
  bool is_pointed_to(ElfAddress address);
  // Returns the instruction that holds the byte at `address`, or null if that is in no known
  // function.
  const Instruction* instruction_around(ElfAddress address);
  // Returns the next instruction in the same function, or null if there is another way to reach it.
  const Instruction* only_after(const Instruction& instruction);
  // Returns the instruction that `call` comes back to, or null unless a probe there is safe and
  // sees nothing but that call's returns.
  const Instruction* landing_of(const Instruction& call);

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
  ElfAddress end_;                     // The end of all that the object loads from its file.
  std::vector<Candidate> candidates_;  // Sorted, as `pointers_` is.
  std::vector<ElfAddress> pointers_;
  std::map<ElfAddress, std::vector<Instruction>> functions_;
};

}  // namespace unspool::probes
