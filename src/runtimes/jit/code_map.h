#pragma once

#include <absl/container/btree_map.h>

#include <vector>

#include "runtimes/code.h"
#include "unwind/frame_section.h"

namespace unspool::runtimes::jit {

constexpr size_t kLongestLabel = 4096;

// One compilation of a function, at one address.
struct Function final : Code {
  struct SourceLine {
    uint64_t offset = 0;  // Where its code starts.
    uint32_t line = 0;
    uint32_t file = 0;  // In `files`.
  };

  std::optional<SourcePosition> place_of(uint64_t address) const override;
  std::optional<unwind::FrameRules> rules_at(uint64_t address) const;
  size_t bytes() const;

  uint64_t start = 0;
  uint64_t size = 0;
  std::string label;
  std::vector<SourceLine> lines;  // In order of offset.
  std::vector<std::string> files;
  std::shared_ptr<const unwind::FrameSection> frames;  // As if the code were at address zero.
};

// What is at each address of a JIT's code. It keeps no history, since samples are handled in order
// of time: it only knows not to give a new function's name to a sample of the one before.
class CodeMap {
 public:
  // `time` is when the function was certainly there. Past the memory limit it only removes what was
  // there before.
  void add(std::shared_ptr<const Function> function, uint64_t time);
  std::shared_ptr<const Function> remove(uint64_t address);

  // Null if there is none, or the address may have held another at `time`.
  const Function* find(uint64_t address, uint64_t time) const;

  bool has_overflowed() const { return has_overflowed_; }

 private:
  struct Entry {
    std::shared_ptr<const Function> function;
    uint64_t since = 0;  // Zero if it took the place of nothing.
  };

  absl::btree_map<uint64_t, Entry> by_end_;
  size_t bytes_ = 0;
  bool has_overflowed_ = false;
};

}  // namespace unspool::runtimes::jit
