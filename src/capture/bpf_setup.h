#pragma once

#include <vector>

#include "kernel/bpf_object.h"
#include "triggers/trigger.h"

namespace unspool::capture {

// The size of each CPU's ring.
uint64_t ring_bytes(const stacks::Options& options, const triggers::TriggerNeeds& needs,
                    size_t cpu_count);

// Sizes the shared maps to the job, and fills in the programs' settings.
void configure_shared_programs(kernel::BpfObject& bpf, triggers::Workspace& workspace,
                               const triggers::TriggerNeeds& needs);

// Attaches the programs that follow processes and their mappings, and marks the target.
std::vector<UniqueFd> attach_shared_programs(const kernel::BpfObject& bpf,
                                             const triggers::Workspace& workspace);

}  // namespace unspool::capture
