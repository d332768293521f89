#include "unwind/go_rules.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace unspool::unwind {
namespace {

using Kind = RegisterRule::Kind;

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> runtime_functions) {
  constexpr std::string_view kPackage = "runtime.";
  return name.starts_with(kPackage) &&
         std::ranges::count(runtime_functions, name.substr(kPackage.size())) > 0;
}

// Whether a stack ends at `function`. The runtime functions named here start a stack, or may leave
// the goroutine for good, so what they call is the scheduler's own work.
bool is_root(const elf::GoFunction& function) {
  if (is_one_of(function.name, {"sigtramp", "cgoSigtramp"})) return false;
  // The kernel enters a program at these functions. Those for a library have callers.
  if (function.name.starts_with("_rt0_")) {
    return function.name.find("_lib") == std::string_view::npos;
  }
  return (function.flags & elf::GoFunction::kTopFrame) != 0 ||
         is_one_of(function.name, {"goexit", "mstart", "rt0_go", "mcall", "morestack", "clone"});
}

// Returns the rules for asyncPreempt, whose call a signal handler forges. On arm64 the handler
// first pushes the link register, which the interrupted function may not have saved yet.
FrameRules after_arm64_preemption(int32_t depth) {
  if (depth < 0 || depth > abi::MAX_CFA_OFFSET) return {.kind = FrameRules::Kind::dead_end};
  FrameRules rules = FrameRules::at_entry(Architecture::arm64);
  rules.kind = FrameRules::Kind::signal;
  rules.cfa_offset = int64_t{depth} + 16;
  rules.return_address_register = abi::ARM64_PC;
  rules.registers[abi::ARM64_PC] = depth == 0 ? RegisterRule{Kind::in_register, abi::ARM64_LR}
                                              : RegisterRule{Kind::at_offset, -16 - depth};
  rules.registers[abi::ARM64_LR] = {Kind::at_offset, -16};
  return rules;
}

// Returns how many bytes of the prologue run after the frame has reached its full size, but before
// the frame pointer is set. On x86-64 that is one mov, or nothing if a sub follows the mov to
// enlarge the frame. On arm64 it is a store and a sub.
uint64_t prologue_remainder(Architecture architecture, int32_t frame_size) {
  if (architecture == Architecture::arm64) return 8;
  return frame_size == 8 ? 3 : 0;
}

}  // namespace

std::unique_ptr<GoRules> GoRules::of(const elf::File& file, Architecture architecture) {
  std::optional<elf::GoTable> table = elf::GoTable::read(file);
  return table ? std::make_unique<GoRules>(std::move(*table), architecture) : nullptr;
}

std::vector<RuleSource::Function> GoRules::functions() const {
  std::vector<Function> functions;
  for (uint32_t index = 0; index < table_.size(); ++index) {
    const elf::GoFunction function = table_.function(index);
    const std::vector<elf::GoStackRun> runs = table_.stack_runs(function);
    if (!runs.empty()) functions.push_back({{function.entry, runs.back().end}, index});
  }
  return functions;
}

void GoRules::visit_rows(uint32_t handle, RowVisitor visit) const {
  const elf::GoFunction function = table_.function(handle);
  const std::vector<elf::GoStackRun> runs = table_.stack_runs(function);
  const bool switches = (function.flags & elf::GoFunction::kWritesSp) != 0 && !is_root(function);
  const auto body = std::ranges::max_element(runs, {}, &elf::GoStackRun::delta);
  for (const elf::GoStackRun& run : runs) {
    ElfAddress split = run.end;  // From here on, the thread may be on another stack.
    if (switches && run.delta == body->delta) {
      const bool is_first = &run == &*body && run.delta > 0;
      split = run.start + (is_first ? prologue_remainder(architecture_, run.delta) : 0);
      split = std::min(split, run.end);
    }
    if (run.start < split && !visit({run.start, split}, rules_for(function, run.delta))) return;
    if (split < run.end && !visit({split, run.end}, rules_across_stacks(run.delta))) return;
  }
}

// systemstack, asmcgocall and the vDSO's callers move to the system stack, but their frame pointer
// still points into the goroutine's stack. Before Go 1.21, the first two kept no frame pointer.
FrameRules GoRules::rules_across_stacks(int32_t depth) const {
  if (depth <= 0) return {.kind = FrameRules::Kind::dead_end};
  FrameRules rules = FrameRules::with_frame_pointer(architecture_);
  rules.kind = FrameRules::Kind::stack_switch;
  if (architecture_ == Architecture::arm64) {
    // The frame pointer is a word below the stack pointer, where the link register is kept.
    rules.cfa_offset = int64_t{depth} + 8;
    rules.registers[abi::ARM64_LR] = {Kind::at_offset, -depth};
    rules.registers[abi::ARM64_FP] = {Kind::at_offset, -depth - 8};
  }
  return rules;
}

FrameRules GoRules::rules_for(const elf::GoFunction& function, int32_t depth) const {
  const bool is_x86 = architecture_ == Architecture::x86_64;
  FrameRules rules = FrameRules::at_entry(architecture_);
  // Only x86-64 can step out of morestack. On arm64 the return address of morestack's caller is in
  // a field of Go's runtime whose offset we don't know.
  if (is_x86 && function.name == "runtime.morestack") {
    rules.kind = FrameRules::Kind::goroutine;
    return rules;
  }
  if (is_root(function)) return FrameRules::outermost(architecture_);
  if (function.name.starts_with("runtime.sigreturn")) rules.kind = FrameRules::Kind::sigreturn;
  // Go has no callee-saved registers but the frame pointer.
  if (is_x86) rules.registers[abi::X86_BX] = {Kind::undefined};

  if (function.name == "runtime.asyncPreempt") {
    if (!is_x86) return after_arm64_preemption(depth);
    rules.kind = FrameRules::Kind::signal;
  }
  if (depth <= 0) return rules;
  rules.cfa_offset += depth;
  if (is_x86) {
    rules.registers[abi::X86_FP] = {Kind::at_offset, -16};
  } else {
    rules.registers[abi::ARM64_LR] = {Kind::at_offset, -depth};
    rules.registers[abi::ARM64_FP] = {Kind::at_offset, -depth - 8};
  }
  return rules;
}

size_t GoRules::bytes() const { return table_.bytes(); }

}  // namespace unspool::unwind
