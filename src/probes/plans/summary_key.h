#pragma once

#include <span>
#include <string>

#include "probes/plans/value_text.h"

// Says when two hits have the same key in a summary.
namespace unspool::probes {

// Returns code that leaves a hash of the fetched columns in the abi::summary_entry. Equal keys may
// have different hashes, as structures do whose padding differs.
PlanSteps key_code(std::span<const Column> columns);

// Returns text that is equal for two hits at one site exactly if their keys are.
std::string key_identity(std::span<const Column> columns, const Fetched& fetched);

}  // namespace unspool::probes
