#include "unwind/frame_rules.h"

namespace unspool::unwind {

FrameRules FrameRules::at_entry(Architecture architecture) {
  FrameRules rules;
  rules.cfa_register = stack_pointer(architecture);
  if (architecture == Architecture::x86_64) {
    rules.cfa_offset = 8;
    rules.return_address_register = abi::X86_PC;
    rules.registers[abi::X86_PC] = {RegisterRule::Kind::at_offset, -8};
  } else {
    rules.return_address_register = abi::ARM64_LR;
  }
  return rules;
}

FrameRules FrameRules::with_frame_pointer(Architecture architecture) {
  FrameRules rules = at_entry(architecture);
  rules.registers.fill({RegisterRule::Kind::undefined});
  rules.cfa_register = frame_pointer(architecture);
  rules.cfa_offset = 16;
  rules.registers[rules.return_address_register] = {RegisterRule::Kind::at_offset, -8};
  rules.registers[frame_pointer(architecture)] = {RegisterRule::Kind::at_offset, -16};
  return rules;
}

FrameRules FrameRules::outermost(Architecture architecture) {
  FrameRules rules = at_entry(architecture);
  rules.registers[rules.return_address_register] = {RegisterRule::Kind::undefined};
  return rules;
}

ByteSpan FrameRules::expression(int32_t position) const {
  ByteReader reader(expressions);
  reader.seek(static_cast<uint64_t>(position));
  return reader.take(reader.uleb());
}

}  // namespace unspool::unwind
