#pragma once

#include <cstdint>
#include <vector>

#include "unwind/frame_rules.h"

namespace unspool::unwind {

// The interface to one of an object file's descriptions of its frames: .eh_frame, Go's table, or
// what we infer. CallFrameInfo merges them. Threads share a source, so an implementation must be
// immutable.
class RuleSource {
 public:
  struct Function {
    AddressRange range;
    uint32_t handle = 0;  // Identifies the function to this source's visit_rows().
  };

  virtual ~RuleSource() = default;

  // The functions may come in any order, and may overlap.
  virtual std::vector<Function> functions() const = 0;

  virtual void visit_rows(uint32_t handle, RowVisitor visit) const = 0;

  // Returns how much memory the source holds.
  virtual size_t bytes() const = 0;
};

}  // namespace unspool::unwind
