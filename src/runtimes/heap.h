#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "unwind/ending.h"

namespace unspool::runtimes {

// A runtime's samples of the blocks of one size that one stack has allocated.
struct HeapSite {
  uint64_t id = 0;
  uint64_t size = 0;
  uint64_t weight = 0;     // The bytes that one sample stands for.
  uint64_t allocated = 0;  // The samples since the process began.
  uint64_t live = 0;       // Those of them that were live at the latest collection.
};

struct HeapStack {
  std::vector<uint64_t> frames;  // Return addresses less one, innermost first.
  unwind::Ending ending = unwind::Ending::complete;
};

// The heap profile that a runtime keeps for itself, which is read from the process's memory while
// it runs. Only the thread that handles records calls this.
class Heap {
 public:
  virtual ~Heap() = default;

  // What profiles call this source. It is a literal.
  virtual std::string_view name() const = 0;
  // Returns nothing if the process can't be read.
  virtual std::optional<std::vector<HeapSite>> read() = 0;
  // The ids are from the latest read().
  virtual std::vector<HeapStack> stacks_of(std::span<const uint64_t> ids) = 0;
};

}  // namespace unspool::runtimes
