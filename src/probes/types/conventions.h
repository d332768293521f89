#pragma once

#include "probes/types/place.h"
#include "probes/types/registers.h"

namespace unspool::probes {

enum class Convention : uint8_t {
  c,         // The System V ABI for x86-64, or AAPCS64.
  rust,      // Unspecified: only what every compiler so far has done for simple values.
  go,        // ABIInternal.
  go_stack,  // ABI0, for assembly and before Go 1.17.
};

// Gives each parameter its place at the function's first instruction, and the result its place at
// a return instruction. Those that can't be worked out get none. Go's results, if there are
// several, are the members of one record.
void assign_places(Signature& signature, Convention convention, Architecture architecture,
                   bool has_several_results = false);

// The argument registers and the result register, for a function without debug info.
Signature untyped_signature(Convention convention, Architecture architecture);

Place system_call_argument(Architecture architecture, size_t position);
Place integer_result(Architecture architecture);

}  // namespace unspool::probes
