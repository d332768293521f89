#pragma once

#include <memory>

#include "elf/go_table.h"
#include "unwind/rule_source.h"

namespace unspool::unwind {

// Rules from Go's function table, which gives each instruction's distance from the stack pointer at
// entry, and which stripping leaves in place.
class GoRules final : public RuleSource {
 public:
  GoRules(elf::GoTable table, Architecture architecture)
      : table_(std::move(table)), architecture_(architecture) {}

  // Null unless `file` is a Go program.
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
