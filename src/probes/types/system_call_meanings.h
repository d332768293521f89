#pragma once

#include <string_view>

#include "probes/types/place.h"

namespace unspool::probes {

// Adds to a system call's signature what its types don't say: which parameters are flags,
// descriptors and addresses, and which point to memory that the call fills. A signature without a
// result is that of the call's entry alone, and gets no outputs.
void explain_system_call(std::string_view call, Signature& signature);

// Does the like for the fields of a tracepoint, given as "GROUP:NAME".
void explain_tracepoint(std::string_view tracepoint, Signature& signature);

}  // namespace unspool::probes
