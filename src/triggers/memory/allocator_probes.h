#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <set>

#include "triggers/memory/allocator_search.h"
#include "triggers/memory/busy_processes.h"
#include "triggers/memory/source_choice.h"
#include "triggers/probes/uprobes.h"

namespace unspool::triggers {

// Keeps the right probes in each of the target's processes. Points that every process may have are
// spread over the whole target, so that a new process has them from its first call. The others go
// into single processes, a moment after we learn that those need them.
//
// The caller's thread constructs and attaches it; the collection thread then calls it under the
// collector's lock.
class AllocatorProbes {
 public:
  // Must run before the BPF object is loaded. `is_bounded` is whether breakpoints have a budget.
  AllocatorProbes(kernel::BpfObject& bpf, Workspace& workspace, AllocatorSearch& search,
                  bool is_bounded);

  void attach();
  void detach();
  void on_process(process::ProcessChange change, const process::Process& process);
  void on_batch_end(uint64_t now);
  uint64_t due() const;

  // Takes a channel of breakpoints out of one process, or puts it back. Once it has been taken out
  // of any, it is no longer spread, since a process can't be rid of probes that it has inherited.
  void set_open(Pid pid, abi::breakpoint_channel channel, bool is_open);
  void probe_every_return();
  // Closes descriptors in the background.
  void close(std::vector<UniqueFd> links) { uprobes_.close(std::move(links)); }

 private:
  struct Group {
    std::optional<UprobeGroup> id;  // Not set if the kernel refused the points.
    bool is_spread = false;
  };

  struct Probed {
    std::array<bool, abi::CHANNEL_COUNT> is_shut{};
    std::map<ProbeSet, std::vector<UniqueFd>> links;
  };

  bool is_wanted(PointSet set) const;
  bool is_for_everyone(const ProbeSet& set) const;
  std::vector<UprobePoint> points_of(const ProbeSet& set);
  Group& group_of(const ProbeSet& set);
  void spread(const AllocatorPtr& allocator);
  void stop_spreading(abi::breakpoint_channel channel);
  std::optional<std::vector<MappedAllocator>> allocators_in(const process::Process& process);
  bool update(Pid pid);
  void update_soon(Pid pid);
  void forget(Pid pid);

  kernel::BpfObject& bpf_;
  Workspace& workspace_;
  AllocatorSearch& search_;
  std::optional<BusyProcesses> busy_;  // Is set if only such processes are probed.
  Uprobes uprobes_;
  bool is_attached_ = false;
  bool expects_sampler_ = false;
  bool probes_every_return_ = false;
  std::array<bool, abi::CHANNEL_COUNT> is_spreading_{true, true};
  uint32_t sampler_probes_ = 0;
  std::set<AllocatorPtr> allocators_;
  std::map<ProbeSet, Group> groups_;
  std::map<Pid, Probed> probed_;
  absl::flat_hash_map<Pid, uint64_t> stale_;  // When each is to have its probes brought up to date.
};

}  // namespace unspool::triggers
