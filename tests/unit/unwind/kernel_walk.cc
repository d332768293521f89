#include "unwind/kernel_walk.h"

#include <cstring>

#include "bpf/table_search.h"
#include "unwind/shared_step.h"

namespace unspool::unwind::testing {

abi::rule search(const Table& table, ElfAddress address) {
  abi::rule rule{};
  if (!table.range().contains(address)) return rule;
  const auto offset = static_cast<uint32_t>(address - table.range().begin);
  const uint32_t position =
      abi::search_table(table.words().data(), 0, table.rules_position(), offset);
  std::memcpy(&rule, &table.words()[position], sizeof rule);
  return rule;
}

abi::walk_outcome step_once(abi::rule rule, Registers& registers, Machine& machine) {
  return take_shared_step(registers, machine,
                          [rule](abi::unwind_state* frame, abi::stack_reader* reader) {
                            return abi::step(frame, reader, rule);
                          });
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
