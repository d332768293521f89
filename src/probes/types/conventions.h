#pragma once

#include "probes/types/place.h"
#include "probes/types/registers.h"

namespace unspool::probes {

enum class Convention : uint8_t {
  c,  // The System V ABI for x86-64, or AAPCS64.
  // Rust's ABI is unspecified, so this covers only what every compiler so far has done for simple
  // values.
  rust,
  rust_with_enums,  // The same, for compilers whose way with enums we know too.
  go,               // Go's ABIInternal, which uses registers.
  go_stack,         // Go's ABI0, for assembly and before Go 1.17.
};

// Gives each parameter its place at the function's first instruction, and the result its place at a
// return instruction. A place that can't be worked out is left empty. If a Go function has several
// results, they are the members of one record.
void assign_places(Signature& signature, Convention convention, Architecture architecture,
                   bool has_several_results = false);

// Makes a signature for a function without debug info. Its parameters are the words in which
// arguments are passed, and its result is the result register.
Signature untyped_signature(Convention convention, Architecture architecture);

Place system_call_argument(Architecture architecture, size_t position);
Place integer_result(Architecture architecture);

}  // namespace unspool::probes
