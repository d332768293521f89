#pragma once

#include <absl/container/btree_map.h>

#include <optional>

#include "runtimes/memory.h"

namespace unspool::runtimes::beam {

// Says how many words one function has on the stack at each of its instructions. BEAM does not
// record that, so this follows the function's x86-64 code from its entry.
class FrameSizes {
 public:
  FrameSizes(uint64_t entry, uint64_t end, const Memory& memory);

  // Returns nothing for code that only an exception leads to.
  std::optional<int32_t> at(uint64_t address) const;
  size_t bytes() const { return runs_.size() * 2 * sizeof(Run); }

 private:
  // Consecutive instructions with one size of frame.
  struct Run {
    uint64_t start = 0;
    int32_t words = 0;
  };

  void add(uint64_t start, uint64_t end, int32_t words);

  absl::btree_map<uint64_t, Run> runs_;  // By their ends.
};

}  // namespace unspool::runtimes::beam
