#pragma once

#include <linux/perf_event.h>

#include <map>
#include <vector>

#include "bpf/probe_abi.h"
#include "stacks/stack.h"
#include "triggers/trigger.h"

// The CPU's record of the branches that it last took.
namespace unspool::triggers {

// Makes each CPU record its last branches for as long as this object lives. The caller's thread
// constructs it, and the collection thread calls add_cpus() under the collector's lock.
class BranchRecording {
 public:
  // Throws if this CPU or kernel can't give the last branches to BPF.
  BranchRecording(const std::vector<uint32_t>& cpus, bool in_user_code, bool in_kernel);

  void add_cpus(const std::vector<uint32_t>& cpus);

 private:
  perf_event_attr attr_;
  std::map<uint32_t, UniqueFd> events_;  // By CPU.
};

// Ties the source and then the destination of each branch to its file, latest branch first. The
// result has the form of a stack, so that the addresses can be named as frames are.
stacks::Stack place_branches(std::span<const abi::branch> branches,
                             const process::AddressSpace& space);

}  // namespace unspool::triggers
