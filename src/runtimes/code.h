#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace unspool::runtimes {

struct SourcePosition {
  std::string function;
  std::string file;
  uint32_t start_line = 0;  // Where the function is defined.
  uint32_t line = 0;

  bool operator==(const SourcePosition&) const = default;
};

// Code that no file describes: an interpreter's function, or what a JIT compiled. Stacks share it,
// and it outlives its process. The collection thread makes it, and other threads ask it for names
// at the same time, so a subclass that changes after it is made needs a lock.
class Code : public std::enable_shared_from_this<Code> {
 public:
  virtual ~Code() = default;

  // Returns the functions that are running at `position`, innermost first: all but the last were
  // inlined. The result is empty if they are not known. What a position means is up to the runtime.
  // Call this as late as possible, because some JITs publish their names only as they exit.
  virtual std::vector<SourcePosition> functions_at(uint64_t position) const = 0;
  // Whether its positions are addresses in the process, and so worth keeping in a profile.
  virtual bool has_addresses() const { return false; }
};

using CodePtr = std::shared_ptr<const Code>;

}  // namespace unspool::runtimes
