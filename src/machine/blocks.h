#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "machine/instructions.h"

namespace unspool::machine {

// One stretch of code, cut into basic blocks. A call does not end a block.
class BasicBlocks {
 public:
  // The instructions from `first` to before `end`, which always run together.
  struct Block {
    uint32_t first = 0;
    uint32_t end = 0;
  };

  // Bytes that can't be decoded become instructions of the least size, and decoding goes on.
  BasicBlocks(Architecture architecture, ByteSpan code, ElfAddress address);

  // In order of address, and without gaps.
  const std::vector<Instruction>& instructions() const { return instructions_; }
  const std::vector<Block>& blocks() const { return blocks_; }

  // The index of the instruction that holds the byte at `address`.
  std::optional<uint32_t> instruction_at(ElfAddress address) const;
  // The index of the instruction that `jump` leads to, if it is a direct jump to one here.
  std::optional<uint32_t> target_of(const Instruction& jump) const;

 private:
  void find_blocks();

  std::vector<Instruction> instructions_;
  std::vector<Block> blocks_;
};

}  // namespace unspool::machine
