#pragma once

#include <linux/perf_event.h>

#include <map>
#include <vector>

#include "bpf/probe_abi.h"
#include "stacks/stack.h"
#include "triggers/trigger.h"

// The CPU's record of the branches that it last took.
namespace unspool::triggers {

// Has each CPU keep the record for as long as this object lives.
class BranchRecording {
 public:
  // Throws if this machine can't.
  BranchRecording(const std::vector<uint32_t>& cpus, bool in_user_code, bool in_kernel);

  void add_cpus(const std::vector<uint32_t>& cpus);

 private:
  perf_event_attr attr_;
  std::map<uint32_t, UniqueFd> events_;  // By CPU.
};

// The source and then the destination of each branch, latest first, as the frames of a stack.
stacks::Stack place_branches(std::span<const abi::branch> branches,
                             const process::AddressSpace& space);

}  // namespace unspool::triggers
