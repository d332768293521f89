#include "unwind/describe.h"

#include <fmt/core.h>

#include <array>

namespace unspool::unwind {
namespace {

std::string register_name(int number, Architecture architecture) {
  if (architecture == Architecture::arm64) {
    return number == abi::ARM64_SP ? "sp" : fmt::format("x{}", number);
  }
  constexpr std::array kNamed{"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp"};
  const auto index = static_cast<size_t>(number);
  return index < kNamed.size() ? kNamed[index] : fmt::format("r{}", number);
}

std::string saved_register(const std::string& name, int words, int return_address_offset) {
  if (words == abi::REGISTER_UNCHANGED) return "";
  if (words == abi::REGISTER_LOST) return fmt::format(" {}=lost", name);
  return fmt::format(" {}=[cfa{:+}]", name, 8 * (return_address_offset + words));
}

}  // namespace

std::string describe(abi::rule rule, Architecture architecture) {
  const std::string base =
      fmt::format("{}{:+}", register_name(rule.base, architecture), int{rule.cfa_offset});
  const std::string fp = register_name(frame_pointer(architecture), architecture);
  std::string text;
  int return_address_offset = -1;
  switch (rule.kind) {
    case abi::RULE_END: return "end";
    case abi::RULE_GOROUTINE: return "the thread's goroutine";
    case abi::RULE_SIGNAL: return "signal frame";
    case abi::RULE_STACK:
    case abi::RULE_SWITCH:
      return_address_offset = rule.ra;
      text = fmt::format("cfa={} ra=[cfa{:+}]", base, 8 * rule.ra);
      break;
    case abi::RULE_REGISTER:
      text = fmt::format("cfa={} ra={}", base, register_name(rule.ra, architecture));
      break;
    case abi::RULE_INDIRECT:
    case abi::RULE_REALIGN: text = fmt::format("cfa=[{}]{:+} ra=[cfa-8]", base, rule.ra); break;
    case abi::RULE_PLT: text = fmt::format("cfa={}+8*(pc%16>={}) ra=[cfa-8]", base, rule.ra); break;
    default: return "none";
  }
  text += rule.kind == abi::RULE_REALIGN ? fmt::format(" {0}=[{0}]", fp)
                                         : saved_register(fp, rule.fp, return_address_offset);
  return text + saved_register("rbx", rule.bx, return_address_offset);
}

}  // namespace unspool::unwind
