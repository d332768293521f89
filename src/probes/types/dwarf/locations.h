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
  Die function;                       // The real one, not one inlined into it.
  std::optional<Code> frame_address;  // Gives the canonical frame address.
};

// Empty if DWARF has no place for the variable there, or one that a plan can't follow.
Place locate(const Die& variable, const Position& position);

// `place` without the pieces of the variable that DWARF marks as absent there.
Place without_absent_pieces(const Place& place, const Die& variable, const Position& position);

}  // namespace unspool::probes::dwarf
