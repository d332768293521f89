#pragma once

#include "probes/sites/callers.h"
#include "probes/sites/site.h"

namespace unspool::probes {

// What a site's plan needs from the instructions that it is probed at.
struct StandInNeeds {
  bool is_inside = false;     // The entry is in the function, as a stack must be.
  bool has_returns = false;   // The call's end is wanted.
  bool sees_results = false;  // At that end, the result and memory are as the function left them.
};

// On x86-64 a probe costs a quarter as much at an instruction that the kernel emulates as at one
// that it single-steps. This finds emulated instructions that see the same calls, with the same
// values, as the entry and returns of the site's function. The result is empty if there are none.
StandIns find_stand_ins(const Site& site, const StandInNeeds& needs, Callers& callers);

}  // namespace unspool::probes
