#pragma once

#include <optional>

#include "bpf/step.h"
#include "unwind/machine.h"

namespace unspool::unwind {

// Takes one step with code that is written for the kernel's walker. `step` is given an
// abi::unwind_state and an abi::stack_reader, and returns the outcome, which this passes on.
template <class Step>
abi::walk_outcome take_shared_step(Registers& registers, Machine& machine, const Step& step) {
  abi::stack_reader reader{[&machine](uint64_t address) { return machine.read_word(address); }};
  abi::unwind_state frame{registers, 0};
  const abi::walk_outcome outcome = step(&frame, &reader);
  for (size_t number = 0; number < abi::REGISTER_COUNT; ++number) {
    uint64_t value = 0;
    const bool is_known = abi::read_register(&frame, &reader, number, &value);
    registers.set(number, is_known ? std::optional(value) : std::nullopt);
  }
  registers.interrupted = frame.registers.interrupted;
  return outcome;
}

}  // namespace unspool::unwind
