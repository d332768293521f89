#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "symbols/dwarf/unit.h"

namespace unspool::symbols::dwarf {

// Where a unit's functions are and what they are declared in, from one quick pass over its entries.
class Outline {
 public:
  // A namespace, class or function, by its positions in the unit.
  struct Scope {
    uint32_t start = 0;
    uint32_t end = 0;
    uint32_t parent = 0;  // An index, or kNone.
    uint16_t tag = 0;
  };

  explicit Outline(const Unit& unit);

  // The position of the function whose code holds `address`.
  std::optional<uint64_t> function_at(uint64_t address) const { return functions_.find(address); }
  // The innermost scope that the entry at `position` is inside.
  const Scope* scope_around(uint64_t position) const;

  size_t bytes() const { return functions_.bytes() + (scopes_.capacity() * sizeof(Scope)); }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  RangeMap functions_;
  std::vector<Scope> scopes_;  // By start.
};

// The calls that were inlined into one function.
class InlineTree {
 public:
  struct Call {
    Value callee;  // A reference.
    uint32_t file = 0;
    uint32_t line = 0;
    uint32_t column = 0;
    uint32_t discriminator = 0;
    uint32_t first_range = 0;
    uint32_t range_count = 0;
    uint32_t next = 0;  // The first call that is not inside this one.
  };

  InlineTree(const Unit& unit, uint64_t function);

  uint64_t function() const { return function_; }
  // Outermost first.
  std::vector<const Call*> calls_at(uint64_t address) const;

 private:
  uint64_t function_;
  std::vector<Call> calls_;  // Each before those inside it.
  std::vector<Range> ranges_;
};

// The function that is named by the call in `function` that returns to `return_address`. Compilers
// describe calls only in optimised code.
std::optional<Reference> find_callee(const Unit& unit, uint64_t function, uint64_t return_address);

}  // namespace unspool::symbols::dwarf
