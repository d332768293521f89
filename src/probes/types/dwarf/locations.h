#pragma once

#include <optional>

#include "probes/types/dwarf/die.h"
#include "probes/types/place.h"
#include "probes/types/registers.h"

namespace unspool::probes::dwarf {

// The instruction at which variables are looked for.
struct Position {
  enum class Stage : uint8_t { entry, prologue, body };

  Architecture architecture = kHostArchitecture;
  ElfAddress address;
  Stage stage = Stage::body;
  Die function;                            // The containing function, never a copy inlined into it.
  std::optional<PlanSteps> frame_address;  // Computes the canonical frame address.
};

// Returns the variable's place at `position`. The place is empty if DWARF gives none there, or
// gives an expression that a plan can't compute.
Place locate(const Die& variable, const Position& position);

// Returns `place` without the pieces of the variable that DWARF marks as absent at `position`.
Place without_absent_pieces(const Place& place, const Die& variable, const Position& position);

}  // namespace unspool::probes::dwarf
