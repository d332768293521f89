#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bpf/plan.h"
#include "probes/types/type.h"

namespace unspool::probes {

using Code = std::vector<plan_step>;

Code operator+(Code first, const Code& second);
Code& operator+=(Code& first, const Code& second);

// A step's operands, by the names that bpf/plan.h gives them.
struct StepOperands {
  unsigned a = 0;
  unsigned b = 0;
  uint64_t at = 0;
  uint64_t number = 0;
};
Code step(plan_operation operation, StepOperands operands = {});

// Where a value lies at the moment a probe fires. Bytes that no piece covers are out of reach:
// optimised away, or in a floating-point register, which BPF can't read.
struct Place {
  static constexpr uint64_t kUnbounded = uint64_t{1} << 62;

  struct Piece {
    uint64_t offset = 0;
    uint64_t size = 0;
    bool in_memory = false;  // `code` gives the piece's address, not its bytes.
    Code code;
  };

  static Place in_register(unsigned index);
  static Place computed(Code value);
  static Place in_memory(Code address, uint64_t offset = 0);

  // The `size` bytes from `offset` on, as a place of their own.
  Place part(uint64_t offset, uint64_t size) const;
  // Code that gives the place's address, if all of it is in one stretch of memory.
  std::optional<Code> address() const;
  // Code that leaves the first `size` bytes, at most 8, in the low bytes of the value.
  std::optional<Code> load(uint64_t size, plan_memory memory) const;

  std::vector<Piece> pieces;
};

struct Variable {
  std::string name;
  const Type* type = nullptr;
  Place place;
  // For a pointer to bytes whose number is another variable.
  std::optional<Code> length;
};

// What can be read at one site.
struct Signature {
  std::vector<Variable> parameters;
  std::vector<Variable> locals;
  std::optional<Variable> result;  // As the function returns.
  bool is_typed = true;            // Otherwise the parameters are merely the argument registers.
  bool is_go = false;

  // "long submit(struct order *order, long quantity)"
  std::string text(const std::string& name) const;
};

}  // namespace unspool::probes
