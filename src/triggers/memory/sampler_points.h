#pragma once

#include "triggers/memory/allocator_points.h"

namespace unspool::triggers {

// Adds the object's otel_memory probes to `allocator`, and those that only our own sampler has.
// Their cookies are left for the caller to number.
void add_sampler_points(probes::Object& object, bool follows_blocks, Allocator& allocator,
                        Log& log);

}  // namespace unspool::triggers
