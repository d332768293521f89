#include "machine/blocks.h"

#include <algorithm>

namespace unspool::machine {

using Flow = Instruction::Flow;

BasicBlocks::BasicBlocks(Architecture architecture, ByteSpan code, ElfAddress address) {
  for (size_t done = 0; done < code.size(); done = instructions_.back().end() - address) {
    std::vector<Instruction> more =
        decode_instructions(architecture, code.subspan(done), address + done);
    if (more.empty()) more.push_back({.address = address + done, .size = 1});
    instructions_.insert(instructions_.end(), more.begin(), more.end());
  }
  find_blocks();
}

std::optional<uint32_t> BasicBlocks::instruction_at(ElfAddress address) const {
  const auto after = std::ranges::upper_bound(instructions_, address, {}, &Instruction::address);
  if (after == instructions_.begin() || address >= after[-1].end()) return std::nullopt;
  return after - 1 - instructions_.begin();
}

std::optional<uint32_t> BasicBlocks::target_of(const Instruction& jump) const {
  if (jump.flow == Flow::call || !jump.target) return std::nullopt;
  return instruction_at(*jump.target);
}

void BasicBlocks::find_blocks() {
  std::vector<bool> starts_block(instructions_.size() + 1);
  starts_block.front() = true;
  // Padding after a jump never runs. What follows it may be reached through a table alone.
  bool is_unreached = false;
  for (size_t index = 0; index < instructions_.size(); ++index) {
    const Instruction& each = instructions_[index];
    if (is_unreached && each.is_padding) continue;
    if (is_unreached) starts_block[index] = true;
    const bool ends_block = each.flow != Flow::next && each.flow != Flow::call;
    if (ends_block) starts_block[index + 1] = true;
    if (const std::optional<uint32_t> target = target_of(each)) starts_block[*target] = true;
    is_unreached = ends_block && each.flow != Flow::branch;
  }
  for (uint32_t index = 0; index < instructions_.size(); ++index) {
    if (starts_block[index]) blocks_.push_back({.first = index});
    blocks_.back().end = index + 1;
  }
}

}  // namespace unspool::machine
