#pragma once

#include <vector>

#include "bpf/probe_abi.h"
#include "capture/stack.h"
#include "capture/trigger.h"

// The CPU's record of the branches that it last took.
namespace unspool::capture {

// Has each CPU keep the record for as long as the result lives. Throws if this machine can't.
std::vector<UniqueFd> record_branches(const Scope& scope, bool in_user_code, bool in_kernel);

// The source and then the destination of each branch, latest first, as the frames of a stack.
Stack place_branches(std::span<const abi::branch> branches, const process::AddressSpace& space);

}  // namespace unspool::capture
