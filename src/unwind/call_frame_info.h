#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "elf/file.h"
#include "unwind/rule_source.h"

namespace unspool::unwind {

Architecture architecture_of(const elf::File& file);

// All that says how to unwind from one object's code. Where sources overlap, the earlier wins:
// Go's table, .eh_frame, .debug_frame, then what we infer. Immutable, and so shared between
// threads. A damaged or foreign file has fewer rules, or none; nothing here throws.
class CallFrameInfo {
 public:
  // `debug_file` may supply a .debug_frame that was stripped from `file`.
  explicit CallFrameInfo(elf::FilePtr file, const elf::File* debug_file = nullptr);

  const elf::File& file() const { return *file_; }
  Architecture architecture() const { return architecture_; }
  size_t function_count() const { return functions_.size(); }
  size_t bytes() const;

  std::optional<AddressRange> function_at(ElfAddress address) const;

  // The code around `address`, which no function covers, up to the nearest that are described.
  AddressRange gap_at(ElfAddress address) const;

  // Empty unless the file holds V8.
  AddressRange v8_builtins() const { return v8_builtins_; }

  std::optional<FrameRules> rules_at(ElfAddress address) const;

  // Rows come in order of address and do not overlap.
  void visit_rows(RowVisitor visit) const;

 private:
  struct Function {
    AddressRange range;
    uint32_t handle = 0;
    uint32_t source = 0;
  };

  void add(std::unique_ptr<RuleSource> source);
  std::vector<AddressRange> short_gaps() const;
  AddressRange longest_gap() const;
  // The first function that ends after `address`.
  std::vector<Function>::const_iterator first_after(ElfAddress address) const;

  elf::FilePtr file_;
  Architecture architecture_;
  std::vector<std::unique_ptr<RuleSource>> sources_;
  std::vector<Function> functions_;  // Sorted and disjoint.
  AddressRange v8_builtins_;
};

}  // namespace unspool::unwind
