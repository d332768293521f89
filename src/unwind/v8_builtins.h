#pragma once

#include "elf/file.h"
#include "unwind/rule_source.h"

namespace unspool::unwind {

// Supplies the rules for V8's builtins and bytecode handlers, which are generated code that is
// linked into the program. They have no unwind entries, and are walked by frame pointers like the
// rest of the code that V8 makes. The object is immutable, so threads may share it.
class V8Builtins final : public RuleSource {
 public:
  // Whether the builtins fill `longest_gap`, the longest stretch of `file` that has no unwind
  // entries. Their symbols are local, so in a stripped file nothing else says where they are.
  static bool fill(const elf::File& file, AddressRange longest_gap);

  V8Builtins(AddressRange range, Architecture architecture)
      : range_(range), architecture_(architecture) {}

  std::vector<Function> functions() const override { return {{range_}}; }
  void visit_rows(uint32_t handle, RowVisitor visit) const override;
  size_t bytes() const override { return 0; }

 private:
  AddressRange range_;
  Architecture architecture_;
};

}  // namespace unspool::unwind
