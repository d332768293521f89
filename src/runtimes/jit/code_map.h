#pragma once

#include <absl/container/btree_map.h>

#include <optional>
#include <vector>

#include "runtimes/code.h"
#include "unwind/frame_section.h"

namespace unspool::runtimes::jit {

constexpr size_t kLongestLabel = 4096;

// One compilation of a function, at one address. Once it is in a CodeMap it never changes, so any
// thread may read it.
struct Function final : Code {
  struct SourceLine {
    uint64_t offset = 0;  // Where the line's code starts in the function.
    uint32_t line = 0;
    uint32_t file = 0;  // An index into `files`.
  };

  std::vector<SourcePosition> functions_at(uint64_t address) const override;
  bool has_addresses() const override { return true; }
  std::optional<unwind::FrameRules> rules_at(uint64_t address) const;
  size_t bytes() const;

  uint64_t start = 0;
  uint64_t size = 0;
  std::string label;
  std::vector<SourceLine> lines;  // In order of offset.
  std::vector<std::string> files;
  std::shared_ptr<const unwind::FrameSection> frames;  // Unwind rules, for code at address zero.
};

// Says which function is at each address of a JIT's code. It keeps no history, since samples are
// handled in order of time. It only takes care not to give a new function's name to a sample of the
// function that was there before. The lock of its JitProcess guards it.
class CodeMap {
 public:
  // `time` is when the function was certainly there. Past the memory limit, this only removes the
  // functions that the new one overlaps.
  void add(std::shared_ptr<const Function> function, uint64_t time);
  std::shared_ptr<const Function> remove(uint64_t address);

  // Returns null if no function is there, or if the address may have held another at `time`.
  std::shared_ptr<const Function> find(uint64_t address, uint64_t time) const;

  bool has_overflowed() const { return has_overflowed_; }

 private:
  struct Entry {
    std::shared_ptr<const Function> function;
    uint64_t since = 0;  // When it replaced another function, or zero if it replaced none.
  };

  absl::btree_map<uint64_t, Entry> by_end_;
  size_t bytes_ = 0;
  bool has_overflowed_ = false;
};

}  // namespace unspool::runtimes::jit
