#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bpf/plan.h"
#include "probes/types/meaning.h"
#include "probes/types/registers.h"
#include "probes/types/type.h"

namespace unspool::probes {

using PlanSteps = std::vector<plan_step>;

PlanSteps operator+(PlanSteps first, const PlanSteps& second);
PlanSteps& operator+=(PlanSteps& first, const PlanSteps& second);

// A step's operands, by the names that bpf/plan.h gives them.
struct StepOperands {
  unsigned a = 0;
  unsigned b = 0;
  uint64_t at = 0;
  uint64_t number = 0;
};
PlanSteps step(plan_operation operation, StepOperands operands = {});

// Returns a view of the bytes of `code`, by which equal code is recognised.
std::string_view bytes_of(const PlanSteps& code);

// Returns code that computes where `address` has been loaded, for a probe at `probed` in the same
// object. The distance between the two is the same wherever that is.
PlanSteps address_near(Architecture architecture, ElfAddress probed, ElfAddress address);

// Says where a value lives at the moment a probe fires, as plan code that reaches each piece of it.
// Bytes that no piece covers are out of reach: optimised away, or in a floating-point register,
// which BPF can't read. Places are worked out on the caller's thread.
struct Place {
  static constexpr uint64_t kUnbounded = uint64_t{1} << 62;

  struct Piece {
    uint64_t offset = 0;
    uint64_t size = 0;
    bool in_memory = false;  // `code` gives the piece's address, not its bytes.
    PlanSteps code;
  };

  static Place in_register(unsigned index);
  static Place computed(PlanSteps value);
  static Place in_memory(PlanSteps address, uint64_t offset = 0);

  // Returns the `size` bytes from `offset` on as a place of their own.
  Place part(uint64_t offset, uint64_t size) const;
  // Returns code that computes the place's address, if the place is one stretch of memory.
  std::optional<PlanSteps> address() const;
  // Returns code that loads the first `size` bytes, at most 8, into the low bytes of the plan's
  // accumulator.
  std::optional<PlanSteps> load(uint64_t size, plan_memory memory) const;

  std::vector<Piece> pieces;
};

struct Variable {
  // Whether a call that succeeds writes to what the variable points to, and how much.
  enum class Output : uint8_t {
    none,
    whole,
    to_result,  // As many bytes as the result says, and at most `length`.
    // As many as it leaves in the int at the address `length`, and at most what that held before.
    to_length,
  };

  std::string name;
  const Type* type = nullptr;
  Place place;
  // If the variable points to bytes that another variable counts, this code loads that count.
  std::optional<PlanSteps> length;
  Meaning meaning;
  Output output = Output::none;
  bool is_global = false;
};

// Lists the variables that can be read at one site. It is made and used on the caller's thread.
struct Signature {
  std::vector<Variable> parameters;
  std::vector<Variable> locals;
  std::optional<Variable> result;  // Its place is valid as the function returns.
  bool is_typed = true;            // If false, the parameters are merely the argument registers.
  bool is_go = false;
  // Finds a global variable by name, if there is a way to. Throws if several have that name.
  std::function<std::optional<Variable>(const std::string&)> global;

  // Formats a declaration, such as "long submit(struct order *order, long quantity)".
  std::string text(const std::string& name) const;
};

}  // namespace unspool::probes
