#pragma once

#include <absl/container/flat_hash_set.h>

#include <vector>

#include "bpf/probe_abi.h"
#include "probes/watch_list.h"
#include "triggers/trigger.h"

namespace unspool::triggers {

// Looks over the calls that have been entered and have not returned. A call that hangs never
// reports its duration, so this is what finds it to be slow. Only the thread that handles records
// calls it.
class OpenCalls {
 public:
  struct Overdue {
    uint32_t site = 0;
    uint64_t elapsed = 0;
  };

  // Every argument must outlive this.
  OpenCalls(const probes::WatchList& watch_list, const kernel::BpfObject& bpf,
            Workspace& workspace);

  // Tells the call filter which calls of --during are under way, and which of them are already sure
  // to meet its condition. If the capture `is_ending`, it ends them.
  void review_followed(uint64_t now, bool is_ending);

  // Returns the calls of --when that have come to be sure to meet their conditions.
  std::vector<Overdue> take_overdue(uint64_t now);
  // Whether take_overdue() has returned the call that began at `started`, which has now ended.
  bool was_overdue(uint64_t started) { return overdue_.erase(started) > 0; }

 private:
  bool is_abandoned(Pid pid, uint64_t goroutine, uint64_t frame, uint64_t return_address) const;

  const probes::WatchList& watch_list_;
  const kernel::BpfObject& bpf_;
  Workspace& workspace_;
  std::vector<uint64_t> sure_after_;  // By request.
  bool has_timed_alarms_ = false;
  absl::flat_hash_set<uint64_t> overdue_;
};

// Returns the id of the call of --during that a goroutine is in, or zero.
uint64_t followed_call_of(const kernel::BpfObject& bpf, Pid pid, uint64_t goroutine);

}  // namespace unspool::triggers
