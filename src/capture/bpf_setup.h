#pragma once

#include <vector>

#include "capture/bpf_object.h"
#include "capture/trigger.h"

namespace unspool::capture {

// The size of each CPU's ring.
uint64_t ring_bytes(const Options& options, TriggerNeeds needs, size_t cpu_count);

// Sizes the shared maps to the job, and fills in the programs' settings.
void configure_shared_programs(BpfObject& bpf, const Workspace& workspace, TriggerNeeds needs);

// Attaches the programs that follow processes and their mappings, and marks the target.
std::vector<UniqueFd> attach_shared_programs(const BpfObject& bpf, const Workspace& workspace);

}  // namespace unspool::capture
