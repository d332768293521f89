#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "elf/file.h"
#include "unwind/rule_source.h"

namespace unspool::unwind {

Architecture architecture_of(const elf::File& file);

// Holds the rules for unwinding from one object file's code, merged from several sources. Where
// sources overlap, the earlier wins: Go's table, .eh_frame, .debug_frame, then what we infer. A
// damaged file, or one for another architecture, has fewer rules or none; nothing here throws.
//
// It is immutable, so any thread may call it. The collection thread walks stacks with the same
// object that the table thread compiles into a Table.
class CallFrameInfo {
 public:
  // `debug_file` may supply a .debug_frame that was stripped from `file`.
  explicit CallFrameInfo(elf::FilePtr file, const elf::File* debug_file = nullptr);

  const elf::File& file() const { return *file_; }
  Architecture architecture() const { return architecture_; }
  size_t function_count() const { return functions_.size(); }
  size_t bytes() const;

  std::optional<AddressRange> function_at(ElfAddress address) const;
  // They are sorted and disjoint.
  std::vector<AddressRange> function_ranges() const;

  // Returns the stretch of undescribed code around `address`, which no function may cover. The
  // stretch ends at the nearest described functions, or at the bounds of the section or segment.
  AddressRange gap_at(ElfAddress address) const;

  // Whether a function that the file exports starts at `address`. The first call reads them all.
  bool exports_function_at(ElfAddress address) const;

  // Returns the range of V8's builtins, which is empty unless the file holds V8.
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

  struct Exports {
    std::once_flag is_read;
    std::vector<ElfAddress> starts;  // Sorted.
  };

  void add(std::unique_ptr<RuleSource> source);
  std::vector<AddressRange> short_gaps() const;
  AddressRange longest_gap() const;
  // Returns the first function that ends after `address`.
  std::vector<Function>::const_iterator first_after(ElfAddress address) const;

  elf::FilePtr file_;
  Architecture architecture_;
  std::vector<std::unique_ptr<RuleSource>> sources_;
  std::vector<Function> functions_;  // Sorted and disjoint.
  AddressRange v8_builtins_;
  std::unique_ptr<Exports> exports_ = std::make_unique<Exports>();
};

}  // namespace unspool::unwind
