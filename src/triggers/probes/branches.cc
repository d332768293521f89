#include "triggers/probes/branches.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "base/error.h"
#include "perf/perf_event.h"
#include "triggers/probes/small_programs.h"

namespace unspool::triggers {
namespace {

// The kernel accepts the perf event even on CPUs whose record it can't give to BPF: AMD's Zen 3,
// whose BRS fills only before a sample, and later AMD CPUs before Linux 6.10. So this function asks
// for one snapshot, to see whether it gets any branches.
bool gives_snapshots() {
  const UniqueFd program = load_branch_reader();
  bpf_test_run_opts run{};
  run.sz = sizeof run;
  if (!program || bpf_prog_test_run_opts(program.get(), &run) != 0) {
    throw Error::from_errno("can't try out the CPU's record of its last branches");
  }
  return static_cast<int32_t>(run.retval) > 0;
}

}  // namespace

BranchRecording::BranchRecording(const std::vector<uint32_t>& cpus, bool in_user_code,
                                 bool in_kernel)
    : attr_(perf::new_perf_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES)) {
  // Only a sampling event gets the record, but we want none of its samples.
  attr_.sample_period = uint64_t{1} << 40;
  attr_.sample_type = PERF_SAMPLE_BRANCH_STACK;
  attr_.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
  if (in_user_code) attr_.branch_sample_type |= PERF_SAMPLE_BRANCH_USER;
  if (in_kernel) attr_.branch_sample_type |= PERF_SAMPLE_BRANCH_KERNEL;
  try {
    add_cpus(cpus);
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
  if (!gives_snapshots()) {
    throw Error(ErrorKind::unsupported, "this kernel can't give BPF this CPU's last branches")
        .with_remedy("lbr needs Intel's LBR, or AMD's LbrExtV2 (from Zen 4) and Linux 6.10");
  }
}

void BranchRecording::add_cpus(const std::vector<uint32_t>& cpus) {
  for (const uint32_t cpu : cpus) {
    events_[cpu] = perf::open_perf_event(attr_, -1, static_cast<int>(cpu), "branches");
  }
}

stacks::Stack place_branches(std::span<const abi::branch> branches,
                             const process::AddressSpace& space) {
  stacks::Stack ends{.ending = unwind::Ending::complete};
  for (const abi::branch& branch : branches) {
    if (branch.from == 0 && branch.to == 0) break;  // The remaining entries were never filled.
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

}  // namespace unspool::triggers
