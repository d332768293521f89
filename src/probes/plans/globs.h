#pragma once

#include <string_view>

#include "probes/types/place.h"

namespace unspool::probes {

// A glob sees this much of a string, which covers any path.
constexpr uint64_t kMostBytesMatched = PLAN_MAX_READ - 2;

// Returns code that gives 1 if the text at PLAN_SCRATCH matches `glob`, and otherwise 0. It fails
// if it can't tell. `*` is any text, `?` any character and `[a-z]` or `[!a-z]` one of a set; a
// backslash makes the next character plain. Throws if the glob is too long, or has a set that can't
// be matched.
PlanSteps glob_code(std::string_view glob);

}  // namespace unspool::probes
