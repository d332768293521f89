#pragma once

#include <span>

#include "unspool/profile.h"

namespace unspool::naming {

// Removes the kernel frames that lie between a tracepoint or probe and our BPF program. They can be
// told only by name, so the profile must have been named. Samples of the CPU clock and of
// `counter_events` keep theirs: if one lands in a BPF program, the time was really spent there.
void drop_tracing_machinery(profile::Profile& profile,
                            std::span<const profile::EventId> counter_events);

}  // namespace unspool::naming
