#include "unwind/walk.h"

#include <variant>

#include "unwind/call_frame_info.h"
#include "unwind/expression.h"
#include "unwind/undescribed_code.h"

namespace unspool::unwind {
namespace {

using Kind = RegisterRule::Kind;
using Step = std::variant<Registers, Ending>;  // The caller's registers, or why there are none.

constexpr bool kIsX86 = kHostArchitecture == Architecture::x86_64;
// These are the registers that a call preserves: rbx, rbp and r12 to r15; x19 to x29.
constexpr uint64_t kCalleeSaved = kIsX86 ? 0xf048 : 0x3ff80000;

uint64_t offset_from(uint64_t base, int64_t offset) { return base + static_cast<uint64_t>(offset); }

bool is_same_frame(const Registers& one, const Registers& other) {
  return one.pc() == other.pc() && one.get(abi::SP_REGISTER) == other.get(abi::SP_REGISTER) &&
         one.get(abi::FP_REGISTER) == other.get(abi::FP_REGISTER);
}

Step step_over_signal_frame(const Registers& registers, Machine& machine) {
  Registers caller;
  caller.interrupted = 1;
  const uint64_t context = registers.value[abi::SP_REGISTER] + abi::SIGNAL_CONTEXT_OFFSET;
  for (uint64_t index = 0; index < abi::SIGNAL_CONTEXT_REGISTERS; ++index) {
    const std::optional<uint64_t> value = machine.read_word(context + (8 * index));
    if (!value) return Ending::stack_not_copied;
    caller.set(SIGNAL_CONTEXT_NUMBER(index), value);
  }
  return caller;
}

Step step_to_goroutine(const abi::go_stacks& go) {
  if (go.system.end == 0) return Ending::stack_switch;
  if (go.goroutine.end == 0) return Ending::complete;  // This is the scheduler's own work.
  Registers caller;
  caller.set(abi::SP_REGISTER, go.goroutine.saved_sp);
  caller.set(abi::PC_REGISTER, go.goroutine.saved_pc);
  return caller;
}

std::optional<uint64_t> find_cfa(const FrameRules& rules, const Registers& registers,
                                 Machine& machine) {
  if (rules.cfa_is_expression) {
    return evaluate(rules.expression(rules.cfa_expression), registers, machine);
  }
  if (const auto base = registers.get(rules.cfa_register)) {
    return offset_from(*base, rules.cfa_offset);
  }
  // An arm64 frame record does not tell the caller's stack pointer, but the caller's own record is
  // at a known place in its frame.
  const RegisterRule& saved_fp = rules.registers[abi::FP_REGISTER];
  const std::optional<uint64_t> fp = registers.get(abi::FP_REGISTER);
  if (rules.cfa_register == abi::SP_REGISTER && saved_fp.kind == Kind::at_offset && fp) {
    return offset_from(*fp, -int64_t{saved_fp.value});
  }
  return std::nullopt;
}

std::optional<uint64_t> find_register(size_t number, const FrameRules& rules, uint64_t cfa,
                                      const Registers& registers, Machine& machine) {
  const RegisterRule& rule = rules.registers[number];
  switch (rule.kind) {
    case Kind::unchanged: return registers.get(number);
    case Kind::undefined: return std::nullopt;
    case Kind::in_register: return registers.get(static_cast<uint64_t>(rule.value));
    case Kind::is_offset: return offset_from(cfa, rule.value);
    case Kind::is_expression:
      return evaluate(rules.expression(rule.value), registers, machine, cfa);
    case Kind::at_expression: {
      const auto address = evaluate(rules.expression(rule.value), registers, machine, cfa);
      return address ? machine.read_word(*address) : std::nullopt;
    }
    case Kind::at_offset: break;
  }
  const uint64_t address = offset_from(cfa, rule.value);
  if (const auto saved = machine.read_word(address)) return saved;
  // Epilogues pop a register without saying so, and perf copies nothing below the stack pointer.
  const bool popped = registers.interrupted != 0 && address < registers.value[abi::SP_REGISTER];
  return popped && number != rules.return_address_register ? registers.get(number) : std::nullopt;
}

Step step(const FrameRules& rules, const Registers& registers, Machine& machine) {
  if (rules.kind == FrameRules::Kind::sigreturn) return step_over_signal_frame(registers, machine);
  if (rules.kind == FrameRules::Kind::dead_end) return Ending::stack_switch;
  if (rules.kind == FrameRules::Kind::goroutine) {
    const abi::go_stacks go = machine.go_stacks();
    const uint64_t sp = registers.value[abi::SP_REGISTER];
    if (!abi::is_on_go_stack(&go.goroutine, sp)) return step_to_goroutine(go);
  }
  if (rules.is_outermost()) return Ending::complete;
  const std::optional<uint64_t> cfa = find_cfa(rules, registers, machine);
  if (!cfa) return rules.cfa_is_expression ? Ending::stack_not_copied : Ending::bad_unwind_info;

  Registers caller;
  caller.interrupted = rules.kind == FrameRules::Kind::signal ? 1 : 0;
  for (size_t number = 0; number < abi::PC_REGISTER; ++number) {
    if (rules.registers[number].kind != Kind::unchanged || ((kCalleeSaved >> number) & 1) != 0) {
      caller.set(number, find_register(number, rules, *cfa, registers, machine));
    }
  }
  const Kind sp_rule = rules.registers[abi::SP_REGISTER].kind;
  if (sp_rule == Kind::unchanged || (sp_rule == Kind::undefined && kIsX86)) {
    caller.set(abi::SP_REGISTER, cfa);
  }

  const std::optional<uint64_t> return_address =
      find_register(rules.return_address_register, rules, *cfa, registers, machine);
  if (!return_address) {
    const Kind kind = rules.return_address().kind;
    const bool is_in_memory = kind == Kind::at_offset || kind == Kind::at_expression;
    return is_in_memory ? Ending::stack_not_copied : Ending::bad_unwind_info;
  }
  if (*return_address == 0) return Ending::complete;
  caller.set(abi::PC_REGISTER,
             machine.original_return_address(abi::without_signature(*return_address)));
  if (is_same_frame(caller, registers)) return Ending::bad_unwind_info;
  return caller;
}

// `otherwise` is the ending for a frame pointer that can't be one.
Step step_by_frame_pointer(const Registers& registers, Machine& machine, Ending otherwise) {
  const std::optional<uint64_t> fp = registers.get(abi::FP_REGISTER);
  if (!fp || *fp % 8 != 0 || *fp < registers.get(abi::SP_REGISTER).value_or(1)) return otherwise;
  const Step next = step(FrameRules::with_frame_pointer(kHostArchitecture), registers, machine);
  const auto* caller = std::get_if<Registers>(&next);
  if (caller == nullptr ||
      machine.code_at(caller->lookup_address()).kind == MappedCode::Kind::unmapped) {
    return otherwise;
  }
  return next;
}

Step step_by_runtime(size_t frame, const Registers& registers, Machine& machine) {
  if (const FrameRules* published = machine.runtime_rules_at(registers.lookup_address())) {
    return step(*published, registers, machine);
  }
  Registers caller = registers;
  if (const std::optional<Ending> ending = machine.step_by_runtime(frame, caller)) return *ending;
  caller.set(abi::PC_REGISTER, machine.original_return_address(caller.pc().value));
  if (is_same_frame(caller, registers) ||
      machine.code_at(caller.lookup_address()).kind == MappedCode::Kind::unmapped) {
    return Ending::no_unwind_info;
  }
  return caller;
}

// Only the functions that end in __builtin_eh_return save the first result register.
bool is_exception_unwinder(const FrameRules& rules) {
  return rules.kind == FrameRules::Kind::ordinary && rules.registers[0].kind == Kind::at_offset;
}

// Just before it jumps to a handler, the C++ unwinder overwrites its own saved registers with the
// handler's frame's, all but the stack pointer. That frame's call left the same return address
// further up the stack, which gives the stack pointer away.
std::optional<Registers> handlers_frame(Registers caller, Machine& machine) {
  constexpr uint64_t kFarthest = 64 << 10;
  const uint64_t sp = caller.value[abi::SP_REGISTER];
  for (uint64_t word = sp; kIsX86 && word < sp + kFarthest; word += 8) {
    if (machine.read_word(word) != caller.pc().value) continue;
    caller.set(abi::SP_REGISTER, word + 8);
    return caller;
  }
  return std::nullopt;
}

// Records where the walk came out of the C++ exception unwinder.
struct UnwinderExit {
  size_t frame_count = 0;
  Registers caller;
};

Step step_by_tables(const MappedCode& code, const Registers& registers, Machine& machine,
                    std::vector<RuntimeAddress>& frames, std::optional<UnwinderExit>& exit) {
  if (code.kind == MappedCode::Kind::unreadable_file) return Ending::unreadable_file;
  if (code.kind == MappedCode::Kind::claimed)
    return step_by_runtime(frames.size() - 1, registers, machine);
  if (code.kind == MappedCode::Kind::anonymous) {
    return step_by_frame_pointer(registers, machine, Ending::no_unwind_info);
  }
  std::optional<FrameRules> rules = code.info->rules_at(code.address);
  const bool is_described = rules.has_value();
  if (!is_described) rules = deduce_rules(code, registers, machine);
  if (!rules) return Ending::no_unwind_info;
  // No call made these return addresses, so the byte before is some other function's.
  if (rules->kind == FrameRules::Kind::signal || rules->kind == FrameRules::Kind::sigreturn ||
      (!is_described && rules->is_outermost())) {
    frames.back() = registers.pc();
  }
  const Step next = step(*rules, registers, machine);
  if (const auto* caller = std::get_if<Registers>(&next);
      caller != nullptr && !exit && is_exception_unwinder(*rules)) {
    exit = {frames.size(), *caller};
  }
  return next;
}

Ending walk_from(Registers registers, Machine& machine, Method method,
                 std::vector<RuntimeAddress>& frames, std::optional<UnwinderExit>& exit) {
  while (frames.size() < abi::MAX_USER_FRAMES) {
    const MappedCode code = machine.code_at(registers.lookup_address());
    if (code.kind == MappedCode::Kind::unmapped) {
      if (frames.empty()) frames.push_back(registers.lookup_address());
      return Ending::unknown_code;
    }
    frames.push_back(registers.lookup_address());
    if (method == Method::frame_pointers && registers.get(abi::FP_REGISTER) == 0) {
      return Ending::complete;
    }
    const Step next = method == Method::tables
                          ? step_by_tables(code, registers, machine, frames, exit)
                          : step_by_frame_pointer(registers, machine, Ending::no_frame_pointer);
    if (const auto* ending = std::get_if<Ending>(&next)) return *ending;
    const uint64_t frame_record_end = registers.value[abi::FP_REGISTER] + 16;
    registers = std::get<Registers>(next);
    machine.on_frame_end(frames.size() - 1,
                         registers.get(abi::SP_REGISTER).value_or(frame_record_end));
  }
  return Ending::too_deep;
}

}  // namespace

Ending walk(Registers registers, Machine& machine, Method method,
            std::vector<RuntimeAddress>& frames) {
  std::optional<UnwinderExit> exit;
  const Ending ending = walk_from(registers, machine, method, frames, exit);
  if (ending == Ending::complete || ending == Ending::too_deep || !exit) return ending;
  const std::optional<Registers> handler = handlers_frame(exit->caller, machine);
  if (!handler) return ending;
  frames.resize(exit->frame_count);
  return walk_from(*handler, machine, method, frames, exit);
}

}  // namespace unspool::unwind
