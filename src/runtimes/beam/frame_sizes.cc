#include "runtimes/beam/frame_sizes.h"

#include <absl/cleanup/cleanup.h>
#include <capstone/capstone.h>

#include <deque>

#include "base/units.h"

namespace unspool::runtimes::beam {
namespace {

constexpr size_t kMostCode = 256 * kKiB;
constexpr size_t kLargestSwitch = 16 * kKiB;

// A place that control reaches, and the size of the frame there.
struct Path {
  uint64_t address = 0;
  int32_t words = 0;
};

int32_t words_after(const cs_insn& instruction, int32_t words) {
  const cs_x86_op* operands = std::data(instruction.detail->x86.operands);
  const bool moves_stack = instruction.detail->x86.op_count == 2 &&
                           operands[0].type == X86_OP_REG && operands[0].reg == X86_REG_RSP &&
                           operands[1].type == X86_OP_IMM;
  const auto moved = static_cast<int32_t>(moves_stack ? operands[1].imm / 8 % 4096 : 0);
  switch (instruction.id) {
    case X86_INS_SUB: return words + moved;
    case X86_INS_ADD: return words - moved;
    case X86_INS_PUSH: return words + 1;
    case X86_INS_POP: return words - 1;
    case X86_INS_LEAVE: return 0;
    default: return words;
  }
}

}  // namespace

FrameSizes::FrameSizes(uint64_t entry, uint64_t end, const Memory& memory) {
  csh handle = 0;
  if (cs_open(CS_ARCH_X86, CS_MODE_64, &handle) != CS_ERR_OK) return;
  cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
  cs_insn* instruction = cs_malloc(handle);
  const absl::Cleanup close = [&] {
    cs_free(instruction, 1);
    cs_close(&handle);
  };

  const Bytes code = memory.bytes(entry, std::min<uint64_t>(end - entry, kMostCode));
  const auto is_inside = [&](uint64_t address) { return address - entry < code.size(); };
  // A call that raises an error never returns, and is followed by unrelated code. So what follows a
  // call waits until all jumps have been followed.
  std::deque<Path> paths{{entry, 0}};
  uint64_t table = 0;  // The last address that was loaded, which for a switch is its table's.
  while (!paths.empty()) {
    const auto [address, words] = paths.front();
    paths.pop_front();
    if (!is_inside(address) || at(address)) continue;
    const uint8_t* bytes = &code[address - entry];
    size_t size = code.size() - (address - entry);
    uint64_t next = address;
    if (!cs_disasm_iter(handle, &bytes, &size, &next, instruction)) continue;
    add(address, next, words);

    const auto& [first, second] =
        std::tie(instruction->detail->x86.operands[0], instruction->detail->x86.operands[1]);
    if (instruction->id == X86_INS_LEA && second.mem.base == X86_REG_RIP) {
      table = next + static_cast<uint64_t>(second.mem.disp);
    }
    if (cs_insn_group(handle, instruction, CS_GRP_JUMP) && first.type == X86_OP_IMM) {
      paths.push_front({static_cast<uint64_t>(first.imm), words});
    } else if (instruction->id == X86_INS_JMP && first.type == X86_OP_MEM && first.mem.scale == 8 &&
               first.mem.index != X86_REG_R12) {  // That index is for a call of another module.
      const Bytes targets = memory.bytes(std::exchange(table, 0), kLargestSwitch);
      for (size_t offset = 0; is_inside(number_at<uint64_t>(targets, offset)); offset += 8) {
        paths.push_front({number_at<uint64_t>(targets, offset), words});
      }
    }
    if (instruction->id == X86_INS_CALL) {
      paths.push_back({next, words});
    } else if (instruction->id != X86_INS_JMP && instruction->id != X86_INS_RET) {
      paths.push_front({next, words_after(*instruction, words)});
    }
  }
}

std::optional<int32_t> FrameSizes::at(uint64_t address) const {
  const auto run = runs_.upper_bound(address);
  if (run == runs_.end() || address < run->second.start) return std::nullopt;
  return run->second.words;
}

void FrameSizes::add(uint64_t start, uint64_t end, int32_t words) {
  if (const auto before = runs_.find(start);
      before != runs_.end() && before->second.words == words) {
    start = before->second.start;
    runs_.erase(before);
  }
  runs_.try_emplace(end, Run{start, words});
}

}  // namespace unspool::runtimes::beam
