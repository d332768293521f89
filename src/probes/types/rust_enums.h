#pragma once

#include <optional>
#include <vector>

#include "probes/types/type.h"

namespace unspool::probes {

// How Rust passes a value between functions.
struct RustPassing {
  struct Scalar {
    uint64_t offset = 0;
    uint64_t size = 0;
    bool is_floating = false;

    bool operator==(const Scalar&) const = default;
  };

  // One or two scalars take a register each. If there are none, the value is passed as its bytes.
  std::vector<Scalar> scalars;
};

// Follows the compiler's rules for an enum's representation, as they have been since Rust 1.85.
// Returns none if the enum holds a type for which DWARF does not say enough.
std::optional<RustPassing> passing_of_enum(const Type& type);

}  // namespace unspool::probes
