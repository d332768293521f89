#include "unwind/compact_rule.h"

#include <dwarf.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

namespace unspool::unwind {
namespace {

using Kind = RegisterRule::Kind;

constexpr int64_t kWord = 8;

struct Cfa {
  abi::rule_kind kind = abi::RULE_NONE;
  uint8_t base = 0;
  int64_t offset = 0;
  uint64_t argument = 0;  // For abi::rule::ra.
};

// The PLT's CFA expression is rsp + 8 + (((rip & 15) >= N) << 3). Returns N if `rest` is the part
// of that expression after "rsp + 8".
std::optional<uint8_t> plt_threshold(ByteSpan rest) {
  std::array<uint8_t, 9> pattern{DW_OP_breg16, 0,          DW_OP_lit15, DW_OP_and, 0,
                                 DW_OP_ge,     DW_OP_lit3, DW_OP_shl,   DW_OP_plus};
  constexpr size_t kThreshold = 4;
  if (rest.size() != pattern.size()) return std::nullopt;
  pattern[kThreshold] = std::clamp<uint8_t>(rest[kThreshold], DW_OP_lit0, DW_OP_lit15);
  if (!std::ranges::equal(rest, pattern)) return std::nullopt;
  return pattern[kThreshold] - DW_OP_lit0;
}

Cfa match_cfa_expression(ByteSpan expression) {
  ByteReader reader(expression);
  const auto first = reader.read<uint8_t>();
  if (first < DW_OP_breg0 || first > DW_OP_breg15) return {};
  Cfa cfa{.base = static_cast<uint8_t>(first - DW_OP_breg0), .offset = reader.sleb()};
  if (const auto threshold = plt_threshold(expression.subspan(reader.position()))) {
    cfa.kind = abi::RULE_PLT;
    cfa.argument = *threshold;
  } else if (reader.read<uint8_t>() == DW_OP_deref) {
    if (!reader.at_end()) {
      if (reader.read<uint8_t>() != DW_OP_plus_uconst) return {};
      cfa.argument = reader.uleb();
    }
    if (reader.ok() && reader.at_end()) cfa.kind = abi::RULE_INDIRECT;
  }
  return cfa;
}

int8_t words_from_return_address(const RegisterRule& rule, int64_t return_address_offset) {
  if (rule.kind == Kind::unchanged) return abi::REGISTER_UNCHANGED;
  const int64_t distance = rule.value - return_address_offset;
  const bool fits =
      distance != 0 && distance % kWord == 0 && std::in_range<int8_t>(distance / kWord);
  return static_cast<int8_t>(rule.kind == Kind::at_offset && fits ? distance / kWord
                                                                  : int64_t{abi::REGISTER_LOST});
}

abi::rule rule_of_kind(abi::rule_kind kind) {
  abi::rule rule{};
  rule.kind = kind;
  return rule;
}

// Recognizes the few shapes of CFA expression that compilers and hand-written code use on x86-64.
Cfa cfa_from_expression(const FrameRules& rules) {
  const RegisterRule& return_address = rules.return_address();
  if (return_address.kind != Kind::at_offset || return_address.value != -kWord) return {};
  Cfa cfa = match_cfa_expression(rules.expression(rules.cfa_expression));
  const RegisterRule& fp = rules.registers[abi::X86_FP];
  if (cfa.kind == abi::RULE_INDIRECT && cfa.base == abi::X86_FP && fp.kind == Kind::at_expression &&
      std::ranges::equal(rules.expression(fp.value), std::array<uint8_t, 2>{DW_OP_breg6, 0})) {
    cfa.kind = abi::RULE_REALIGN;
  }
  return std::in_range<int16_t>(cfa.argument) ? cfa : Cfa();
}

// glibc spells out the kernel's x86-64 signal frame, in which rsp is 160 bytes in.
bool describes_signal_frame(const FrameRules& rules) {
  if (!rules.cfa_is_expression) return false;
  const Cfa cfa = match_cfa_expression(rules.expression(rules.cfa_expression));
  return cfa.kind == abi::RULE_INDIRECT && cfa.base == abi::X86_SP && cfa.offset == 160;
}

}  // namespace

abi::rule compact(const FrameRules& rules, Architecture architecture) {
  const bool is_x86 = architecture == Architecture::x86_64;
  switch (rules.kind) {
    case FrameRules::Kind::sigreturn: return rule_of_kind(abi::RULE_SIGNAL);
    case FrameRules::Kind::signal:
      if (is_x86 && describes_signal_frame(rules)) return rule_of_kind(abi::RULE_SIGNAL);
      // OCaml 5 marks its calls between stacks as signal frames, so that debuggers follow them.
      if (is_x86 && rules.cfa_is_expression) break;
      return rule_of_kind(abi::RULE_NONE);
    case FrameRules::Kind::dead_end: return {};
    case FrameRules::Kind::goroutine: return rule_of_kind(abi::RULE_GOROUTINE);
    default: break;
  }
  if (rules.is_outermost()) return rule_of_kind(abi::RULE_END);
  // longjmp and the exception unwinder load the stack pointer from elsewhere.
  const Kind sp = rules.registers[stack_pointer(architecture)].kind;
  if (sp != Kind::unchanged && sp != Kind::undefined) return {};

  const RegisterRule& return_address = rules.return_address();
  int64_t return_address_offset = -kWord;
  Cfa cfa{.base = rules.cfa_register, .offset = rules.cfa_offset};
  int64_t argument = 0;
  if (rules.cfa_is_expression) {
    cfa = is_x86 ? cfa_from_expression(rules) : Cfa();
    argument = static_cast<int64_t>(cfa.argument);
  } else if (return_address.kind == Kind::at_offset && return_address.value % kWord == 0) {
    cfa.kind = rules.kind == FrameRules::Kind::stack_switch ? abi::RULE_SWITCH : abi::RULE_STACK;
    return_address_offset = return_address.value;
    argument = return_address.value / kWord;
  } else if (return_address.kind == Kind::in_register) {
    cfa.kind = abi::RULE_REGISTER;
    argument = return_address.value;
  } else if (return_address.kind == Kind::unchanged && !is_x86) {
    cfa.kind = abi::RULE_REGISTER;
    argument = rules.return_address_register;
  }
  if (cfa.kind == abi::RULE_NONE || cfa.base >= 32 || !std::in_range<int16_t>(argument) ||
      cfa.offset > abi::MAX_CFA_OFFSET || cfa.offset < -abi::MAX_CFA_OFFSET) {
    return {};
  }

  abi::rule rule = rule_of_kind(cfa.kind);
  rule.base = cfa.base;
  rule.cfa_offset = static_cast<int32_t>(cfa.offset);
  rule.ra = static_cast<int16_t>(argument);
  rule.fp = words_from_return_address(rules.registers[frame_pointer(architecture)],
                                      return_address_offset);
  if (is_x86)
    rule.bx = words_from_return_address(rules.registers[abi::X86_BX], return_address_offset);
  return rule;
}

}  // namespace unspool::unwind
