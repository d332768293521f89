#pragma once

#include <array>
#include <optional>
#include <string>

#include "probes/plans/plan.h"

namespace unspool::probes {

using RegisterFile = std::array<uint64_t, PLAN_REGISTERS>;

// Runs a plan with the kernel's interpreter, on this process's own memory. Gives the fields as
// JSON, or nothing if the hit was rejected. `between` runs where the probed function would.
std::optional<std::string> run_plan(const Plan& plan, const RegisterFile& on_entry,
                                    const RegisterFile& on_return = {},
                                    const std::function<void()>& between = {});

}  // namespace unspool::probes
