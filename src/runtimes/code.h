#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace unspool::runtimes {

struct SourcePosition {
  std::string function;
  std::string file;
  uint32_t start_line = 0;
  uint32_t line = 0;

  bool operator==(const SourcePosition&) const = default;
};

// Code that no file describes: an interpreter's function, or what a JIT compiled. It outlives its
// process. Use it on the collection thread, or while that is held off.
class Code : public std::enable_shared_from_this<Code> {
 public:
  virtual ~Code() = default;

  // `position` is a runtime address, or the interpreter's own count. Ask as late as possible: some
  // JITs publish their names only as they exit.
  virtual std::optional<SourcePosition> place_of(uint64_t position) const = 0;
};

using CodePtr = std::shared_ptr<const Code>;

}  // namespace unspool::runtimes
