#pragma once

#include <cstdint>
#include <vector>

#include "unwind/frame_rules.h"

namespace unspool::unwind {

// One of an object's descriptions of its frames: .eh_frame, Go's table, or what we infer.
class RuleSource {
 public:
  struct Function {
    AddressRange range;
    uint32_t handle = 0;  // Means something to this source alone.
  };

  virtual ~RuleSource() = default;

  // In any order; they may overlap.
  virtual std::vector<Function> functions() const = 0;

  virtual void visit_rows(uint32_t handle, RowVisitor visit) const = 0;

  // The memory that it holds.
  virtual size_t bytes() const = 0;
};

}  // namespace unspool::unwind
