#pragma once

#include <optional>
#include <string_view>

#include "runtimes/hotspot/tables.h"

namespace unspool::runtimes::hotspot {

// Returns the address of one of the 64-bit counters that the JVM keeps for tools such as jstat.
// There are none with -XX:-UsePerfData.
std::optional<uint64_t> find_counter(const Tables& tables, const Memory& memory,
                                     std::string_view name);

}  // namespace unspool::runtimes::hotspot
