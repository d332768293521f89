#pragma once

#include <memory>

#include "elf/go_table.h"
#include "unwind/rule_source.h"

namespace unspool::unwind {

// Derives rules from Go's function table, which survives stripping. For each instruction, the table
// says how far the stack pointer has moved since the function's entry. The object is immutable, so
// threads may share it.
class GoRules final : public RuleSource {
 public:
  GoRules(elf::GoTable table, Architecture architecture)
      : table_(std::move(table)), architecture_(architecture) {}

  // Returns null unless `file` is a Go program.
  static std::unique_ptr<GoRules> of(const elf::File& file, Architecture architecture);

  std::vector<Function> functions() const override;
  void visit_rows(uint32_t handle, RowVisitor visit) const override;
  size_t bytes() const override;

 private:
  FrameRules rules_for(const elf::GoFunction& function, int32_t depth) const;
  FrameRules rules_across_stacks(int32_t depth) const;

  elf::GoTable table_;
  Architecture architecture_;
};

}  // namespace unspool::unwind
