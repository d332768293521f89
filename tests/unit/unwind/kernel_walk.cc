#include "unwind/kernel_walk.h"

#include <cstring>

namespace unspool::abi {
#include "bpf/step.h"
#include "bpf/table_search.h"

struct stack_reader {  // NOLINT(readability-identifier-naming): step.h names it.
  unwind::Machine& machine;
};

bool read_stack(stack_reader* reader, u64 address, u64* word) {
  const std::optional<uint64_t> value = reader->machine.read_word(address);
  *word = value.value_or(0);
  return value.has_value();
}

bool read_signal_context(stack_reader* reader, u64 address, struct registers* registers) {
  struct registers saved = *registers;
  for (u64 index = 0; index < SIGNAL_CONTEXT_REGISTERS; ++index) {
    u64* value = &saved.value[SIGNAL_CONTEXT_NUMBER(index)];
    if (!read_stack(reader, address + (8 * index), value)) return false;
  }
  *registers = saved;
  return true;
}

u32 segment_word(void* segment, u32 position) {
  return static_cast<const unwind::Table*>(segment)->words()[position];
}

}  // namespace unspool::abi

namespace unspool::unwind::testing {

abi::rule search(const Table& table, ElfAddress address) {
  abi::rule rule{};
  if (!table.range().contains(address)) return rule;
  const auto offset = static_cast<uint32_t>(address - table.range().begin);
  const uint32_t position =
      abi::search_table(const_cast<Table*>(&table), 0, table.rules_position(), offset);
  std::memcpy(&rule, &table.words()[position], sizeof rule);
  return rule;
}

abi::walk_outcome step_once(abi::rule rule, Registers& registers, Machine& machine) {
  abi::stack_reader reader{machine};
  abi::frame frame{registers, 0};
  const abi::walk_outcome outcome = abi::step(&frame, &reader, rule);
  for (size_t number = 0; number < abi::REGISTER_COUNT; ++number) {
    uint64_t value = 0;
    const bool known = abi::read_register(&frame, &reader, number, &value);
    registers.set(number, known ? std::optional(value) : std::nullopt);
  }
  registers.interrupted = frame.registers.interrupted;
  return outcome;
}

abi::walk_outcome KernelWalk::walk(Registers& registers, Machine& machine,
                                   std::vector<RuntimeAddress>& frames) {
  while (frames.size() < abi::MAX_USER_FRAMES) {
    const MappedCode code = machine.code_at(registers.lookup_address());
    if (code.kind != MappedCode::Kind::file) return abi::WALK_HANDED_OFF;
    std::unique_ptr<Table>& table = tables_[code.info];
    if (!table) table = std::make_unique<Table>(*code.info);
    const abi::rule rule = search(*table, code.address);
    const RuntimeAddress frame =
        rule.kind == abi::RULE_SIGNAL ? registers.pc() : registers.lookup_address();
    const abi::walk_outcome outcome = step_once(rule, registers, machine);
    if (outcome != abi::WALK_HANDED_OFF) frames.push_back(frame);
    if (outcome != abi::WALK_GOES_ON) return outcome;
  }
  return abi::WALK_TOO_DEEP;
}

}  // namespace unspool::unwind::testing
