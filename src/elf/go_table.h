#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "elf/file.h"
#include "elf/go_module.h"

namespace unspool::elf {

struct GoFunction {
  // Go 1.16 sets none of these, and 1.17 only the first two.
  static constexpr uint8_t kTopFrame = 1;  // A walk ends here.
  static constexpr uint8_t kWritesSp = 2;  // It changes SP in ways that its runs don't describe.
  static constexpr uint8_t kAssembly = 4;

  ElfAddress entry;
  ElfAddress end;         // The next function's entry, so padding is included.
  std::string_view name;  // Valid as long as the table.
  uint8_t flags = 0;
  uint64_t record = 0;  // Its position in the table.
};

// From `start` to `end`, SP is `delta` bytes below its value at the function's entry.
struct GoStackRun {
  ElfAddress start;
  ElfAddress end;
  int32_t delta = 0;
};

struct GoFrame {
  std::string_view function;
  std::string_view file;
  uint32_t line = 0;
  uint32_t start_line = 0;  // Since Go 1.20.
};

// The table by which the Go runtime walks and names its own stacks ("pclntab").
class GoTable {
 public:
  // Nothing unless `file` is a 64-bit program built by Go 1.16 or later.
  static std::optional<GoTable> read(const File& file);
  explicit GoTable(GoModule module) : module_(std::move(module)) {}

  // Functions are in order of address, unless the table is damaged.
  size_t size() const { return module_.function_count; }
  size_t bytes() const { return module_.table.size(); }
  GoFunction function(size_t index) const;
  std::optional<GoFunction> find(ElfAddress address) const;

  // In order and without gaps from its entry. Empty for C functions that Go's linker took in.
  std::vector<GoStackRun> stack_runs(const GoFunction& function) const;

  // Innermost first. Empty outside Go code. `file` is the one that the table was read from.
  std::vector<GoFrame> frames_at(const File& file, ElfAddress address) const;

  // Go 1.17 has the same layout of its table.
  bool may_be_go_1_16() const { return module_.layout == GoLayout::go1_16; }

  // False if they could not be found, as in a release that has changed their form.
  bool has_inline_trees() const { return function_data_.has_value(); }

 private:
  struct Record;
  struct InlinedCall;

  template <class T>
  T read_at(uint64_t position) const;
  ElfAddress entry(size_t index) const;
  Record record(uint64_t position) const;
  std::string_view name_at(int32_t offset) const;
  template <class Visit>
  void for_each_run(uint32_t values, const GoFunction& function, Visit visit) const;
  int32_t value_at(uint32_t values, const GoFunction& function, ElfAddress address) const;
  std::optional<uint64_t> inline_tree_offset(const Record& record) const;
  std::optional<ElfAddress> find_function_data(const File& file) const;
  std::optional<InlinedCall> inlined_call(const File& file, ElfAddress tree, int32_t index) const;

  GoModule module_;
  std::optional<ElfAddress> function_data_;  // What inline trees count from.
};

}  // namespace unspool::elf
