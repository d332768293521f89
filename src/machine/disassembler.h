#pragma once

#include <cstddef>
#include <string>

#include "base/address.h"
#include "base/byte_reader.h"
#include "unwind/frame_rules.h"

struct cs_insn;  // NOLINT(readability-identifier-naming): Capstone's.

namespace unspool::machine {

// Capstone, for one processor. One thread at a time may use it.
class Disassembler {
 public:
  explicit Disassembler(unwind::Architecture architecture);
  Disassembler(const Disassembler&) = delete;
  Disassembler& operator=(const Disassembler&) = delete;
  ~Disassembler();

  // The size of the instruction that `code` starts with; zero if Capstone does not know it.
  size_t size_of(ByteSpan code);

  // Spells the one instruction that is `code`, for x86-64 in AT&T's syntax as perf and gdb do. One
  // that Capstone does not know is given as the directive that would assemble it.
  std::string text_of(ByteSpan code, ElfAddress address);

 private:
  bool decode(ByteSpan code, ElfAddress address);

  unwind::Architecture architecture_;
  size_t handle_ = 0;
  cs_insn* decoded_ = nullptr;
};

}  // namespace unspool::machine
