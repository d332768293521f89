#pragma once

#include <linux/perf_event.h>

#include "stacks/stack_builder.h"

namespace unspool::stacks {

// The user-space registers and stack in one of perf's samples, taken on a processor like ours.
class PerfUserState {
 public:
  // The registers that a walk can use, as perf_event_attr::sample_regs_user.
  static constexpr uint64_t kRegisterMask =
      UNSPOOL_X86 ? 0xff01ff : (uint64_t{1} << abi::REGISTER_COUNT) - 1;

  // Reads a sample's PERF_SAMPLE_REGS_USER and PERF_SAMPLE_STACK_USER.
  PerfUserState(ByteReader& body, uint64_t register_mask);

  // Gives `raw`, which has its kernel frames, what there is to walk. It then points into this.
  void hand_off(const process::Process& process, RawStack& raw) const;

  const StackCopy& copy() const { return copy_; }

 private:
  uint64_t register_abi_;
  StackCopy copy_;
  uint64_t pc_ = 0;
};

}  // namespace unspool::stacks
