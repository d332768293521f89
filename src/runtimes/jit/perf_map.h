#pragma once

#include <string>

#include "runtimes/jit/code_map.h"

namespace unspool::runtimes::jit {

// Reads a perf map as it grows. Its lines are "START SIZE NAME", with the numbers in hex. The lock
// of its JitProcess guards it.
class PerfMapReader {
 public:
  // Reads what has been added to a file that is now `size` bytes long, or all of it again if it has
  // been rewritten. It was last changed by `time`. Lines that don't parse are passed over.
  void read(int fd, uint64_t size, uint64_t time, CodeMap& map);

 private:
  uint64_t position_ = 0;
  std::string last_bytes_;  // The bytes just before `position_`, by which a rewrite is noticed.
  std::string line_;        // The start of a line whose end is yet to be written.
};

}  // namespace unspool::runtimes::jit
