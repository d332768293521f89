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

// These leave the goroutine for good, or may: what runs beneath them is the scheduler's own work.
bool is_root(const elf::GoFunction& function) {
  if (is_one_of(function.name, {"sigtramp", "cgoSigtramp"})) return false;
  return (function.flags & elf::GoFunction::kTopFrame) != 0 ||
         is_one_of(function.name, {"goexit", "mstart", "rt0_go", "mcall", "morestack", "clone"});
}

// A signal handler forges the call of asyncPreempt. On arm64 it first pushes the link register,
// which the interrupted function may not have saved yet.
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

// The offset of m.curg changes between versions, but systemstack's first far comparison is with it.
std::optional<uint16_t> find_curg_offset(const elf::File& file, const elf::GoTable& table) {
  constexpr std::string_view kCompare = "\x48\x3b\x83";  // cmp disp32(%rbx),%rax
  for (size_t index = 0; index < table.size(); ++index) {
    const elf::GoFunction function = table.function(index);
    if (function.name != "runtime.systemstack") continue;
    const Bytes code = file.read(function.entry, 96);
    const size_t found = as_text(code).find(kCompare);
    if (found == std::string_view::npos) continue;
    return ByteReader(ByteSpan(code).subspan(found + kCompare.size())).read<uint16_t>();
  }
  return std::nullopt;
}

}  // namespace

GoRules::GoRules(const elf::File& file, elf::GoTable table, Architecture architecture)
    : table_(std::move(table)), architecture_(architecture) {
  if (architecture == Architecture::x86_64) curg_offset_ = find_curg_offset(file, table_);
}

std::unique_ptr<GoRules> GoRules::of(const elf::File& file, Architecture architecture) {
  std::optional<elf::GoTable> table = elf::GoTable::read(file);
  return table ? std::make_unique<GoRules>(file, std::move(*table), architecture) : nullptr;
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
  for (const elf::GoStackRun& run : table_.stack_runs(function)) {
    if (!visit({run.start, run.end}, rules_for(function, run.delta))) return;
  }
}

FrameRules GoRules::rules_for(const elf::GoFunction& function, int32_t depth) const {
  if (curg_offset_ && function.name == "runtime.morestack") {
    return {.kind = FrameRules::Kind::goroutine, .cfa_offset = *curg_offset_};
  }
  if (is_root(function)) return FrameRules::outermost(architecture_);
  const bool is_x86 = architecture_ == Architecture::x86_64;
  FrameRules rules = FrameRules::at_entry(architecture_);
  if (function.name.starts_with("runtime.sigreturn")) rules.kind = FrameRules::Kind::sigreturn;
  // Go has no callee-saved registers but the frame pointer.
  if (is_x86) rules.registers[abi::X86_BX] = {Kind::undefined};

  // systemstack, asmcgocall and the vDSO's callers move to the system stack, but their frame
  // pointer stays on the goroutine's. Before Go 1.21 the first two kept none.
  if ((function.flags & elf::GoFunction::kWritesSp) != 0) {
    if (depth > 0) rules = FrameRules::with_frame_pointer(architecture_);
    rules.kind = depth > 0 ? FrameRules::Kind::stack_switch : FrameRules::Kind::dead_end;
    if (depth > 0 && !is_x86) {
      // The frame pointer is a word below the stack pointer, where the link register is kept.
      rules.cfa_offset = int64_t{depth} + 8;
      rules.registers[abi::ARM64_LR] = {Kind::at_offset, -depth};
      rules.registers[abi::ARM64_FP] = {Kind::at_offset, -depth - 8};
    }
    return rules;
  }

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
