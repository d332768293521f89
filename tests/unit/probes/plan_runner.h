#pragma once

#include <array>
#include <optional>
#include <string>

#include "base/byte_reader.h"
#include "probes/plans/plan.h"

namespace unspool::probes {

using RegisterFile = std::array<uint64_t, PLAN_REGISTERS>;

constexpr uint64_t kPlanTime = 9'000'000;  // What the clock says to every plan.

struct PlanOutput {
  uint64_t kept = 0;
  Bytes data;
};

// Runs a plan with the kernel's interpreter, on this process's own memory. Gives nothing if the hit
// was rejected. `between` runs where the probed function would.
std::optional<PlanOutput> fetch_with(const Plan& plan, const RegisterFile& on_entry,
                                     const RegisterFile& on_return = {},
                                     const std::function<void()>& between = {});

// The same, but gives the fields as JSON, each with its meaning in angle brackets.
std::optional<std::string> run_plan(const Plan& plan, const RegisterFile& on_entry,
                                    const RegisterFile& on_return = {},
                                    const std::function<void()>& between = {});

}  // namespace unspool::probes
