#include "capture/probes/branches.h"

#include <bpf/libbpf.h>

#include "base/error.h"
#include "capture/perf_event.h"

namespace unspool::capture {

std::vector<UniqueFd> record_branches(const Scope& scope, bool in_user_code, bool in_kernel) {
  perf_event_attr attr = new_perf_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
  // Only a sampling event gets the record, but we want none of its samples.
  attr.sample_period = uint64_t{1} << 40;
  attr.sample_type = PERF_SAMPLE_BRANCH_STACK;
  attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
  if (in_user_code) attr.branch_sample_type |= PERF_SAMPLE_BRANCH_USER;
  if (in_kernel) attr.branch_sample_type |= PERF_SAMPLE_BRANCH_KERNEL;
  std::vector<UniqueFd> events;
  try {
    for (const uint32_t cpu : scope.cpus()) {
      events.push_back(open_perf_event(attr, -1, static_cast<int>(cpu), "branches"));
    }
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::permission) throw;
    throw Error(ErrorKind::unsupported, "this CPU keeps no record of its last branches")
        .with_remedy(
            "lbr needs Intel's LBR or AMD's LbrExtV2, which virtual machines seldom offer");
  }
  if (libbpf_probe_bpf_helper(BPF_PROG_TYPE_KPROBE, BPF_FUNC_get_branch_snapshot, nullptr) != 1) {
    throw Error(ErrorKind::unsupported, "this kernel can't give BPF the last branches")
        .with_remedy("lbr needs Linux 5.16");
  }
  return events;
}

Stack place_branches(std::span<const abi::branch> branches, const process::AddressSpace& space) {
  Stack ends{.ending = unwind::Ending::complete};
  for (const abi::branch& branch : branches) {
    if (branch.from == 0 && branch.to == 0) break;  // The rest were never filled.
    for (const uint64_t address : {branch.from, branch.to}) {
      const process::Mapping* mapping = space.find(RuntimeAddress(address));
      if (static_cast<int64_t>(address) < 0) {
        ends.frames.push_back({nullptr, address, profile::FrameKind::kernel});
      } else if (mapping == nullptr || !mapping->file) {
        ends.frames.push_back({nullptr, address});
      } else {
        ends.frames.push_back(
            {mapping->file.get(), mapping->address_of(RuntimeAddress(address)).value});
        ends.files.push_back(mapping->file);
      }
    }
  }
  return ends;
}

}  // namespace unspool::capture
