#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/byte_reader.h"

// Decodes the tables with which V8 gets from its code back to the source.
namespace unspool::runtimes::v8 {

struct SourcePlace {
  static SourcePlace decode(uint64_t bits);

  int32_t character = -1;  // Counted from the start of the script. It is -1 if it is not known.
  int32_t inlining = -1;   // Which inlined call it is in, or -1 for none.
};

// Holds from `offset`, in bytecode or machine code, up to the next position's.
struct Position {
  int32_t offset = 0;
  SourcePlace place;
};

// `has_breakable` is whether each entry says if a debugger may stop there, as from V8 14.
std::vector<Position> read_positions(ByteSpan table, bool has_breakable);

// Returns the index of the last of `entries` whose offset is at most `offset`.
template <class Entry>
std::optional<size_t> index_at(const std::vector<Entry>& entries, int32_t offset) {
  const auto next = std::ranges::upper_bound(entries, offset, {}, &Entry::offset);
  if (next == entries.begin()) return std::nullopt;
  return next - entries.begin() - 1;
}

// The baseline compiler turns each bytecode into machine code, from `offset` on.
struct BaselineStep {
  int32_t offset = 0;
  int32_t bytecode = 0;  // It is -1 for the prologue.
};

// `table` has only the size of the machine code of each bytecode in turn. `sizes` has the size of
// each bytecode: first with narrow operands, then with wide ones, and then with the widest.
std::vector<BaselineStep> read_baseline_steps(ByteSpan table, ByteSpan bytecode, ByteSpan sizes);

// Finds where the lines of a script start, as its characters are given to it in order.
class LineFinder {
 public:
  void add(ByteSpan characters, uint16_t width);
  size_t count() const { return starts_.size(); }
  // Returns where each line but the first starts.
  std::vector<uint32_t> take() { return std::move(starts_); }

 private:
  std::vector<uint32_t> starts_;
  uint32_t characters_ = 0;
  uint16_t previous_ = 0;
};

}  // namespace unspool::runtimes::v8
