#include "stacks/perf_user_state.h"

#include <array>
#include <bit>

namespace unspool::stacks {
namespace {

// DWARF's number for a register that is in kRegisterMask. On arm64 perf's numbers are the same.
size_t dwarf_number(unsigned perf_number) {
  constexpr std::array<uint8_t, 9> kUpToPc{0, 3, 2, 1, 4, 5, 6, 7, 16};
  constexpr unsigned kFromR8 = 8;
  if (!UNSPOOL_X86) return perf_number;
  return perf_number < kUpToPc.size() ? kUpToPc[perf_number] : perf_number - kFromR8;
}

}  // namespace

PerfUserState::PerfUserState(ByteReader& body, uint64_t register_mask)
    : register_abi_(body.read<uint64_t>()) {
  if (register_abi_ == PERF_SAMPLE_REGS_ABI_NONE) return;
  for (uint64_t left = register_mask; left != 0; left &= left - 1) {
    const unsigned number = std::countr_zero(left);
    const auto value = body.read<uint64_t>();
    if (((kRegisterMask >> number) & 1) != 0) copy_.registers.set(dwarf_number(number), value);
  }
  copy_.registers.interrupted = 1;
  pc_ = copy_.registers.pc().value;
  const ByteSpan room = body.take(body.read<uint64_t>());
  const ByteSpan stack = room.first(room.empty() ? 0 : std::min(room.size(), body.read<size_t>()));
  const uint64_t sp = copy_.registers.value[abi::SP_REGISTER];
  if (!stack.empty()) copy_.pieces.push_back({sp, {stack.begin(), stack.end()}});
  copy_.gaps.push_back({sp + stack.size(), room.size() - stack.size()});
}

void PerfUserState::hand_off(const process::Process& process, RawStack& raw) const {
  // In exec and exit, the kernel still has the registers of an address space that is gone.
  const bool is_gone =
      !raw.kernel_frames.empty() &&
      (copy_.pieces.empty() || process.space->find(copy_.registers.pc()) == nullptr);
  raw.ending = unwind::Ending::no_user_stack;
  if (register_abi_ == PERF_SAMPLE_REGS_ABI_32) {
    raw.user_frames = {&pc_, 1};
    raw.ending = unwind::Ending::is_32_bit;
  } else if (register_abi_ == PERF_SAMPLE_REGS_ABI_64 && !is_gone) {
    raw.rest = &copy_;
  }
}

}  // namespace unspool::stacks
