#pragma once

#include "bpf/runtimes/hotspot/layout.h"
#include "runtimes/hotspot/classes.h"

namespace unspool::runtimes::hotspot {

// Works out what the walker must know of a JVM that has started. Throws if that can't be done.
abi::hotspot_layout read_layout(const Tables& tables, const Memory& memory, const Classes& classes);

}  // namespace unspool::runtimes::hotspot
