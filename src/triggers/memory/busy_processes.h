#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "process/process_table.h"

namespace unspool::triggers {

// Picks out the processes that use the CPU, from among a whole machine's. One that has been picked
// stays so. Only the thread that handles records calls it.
class BusyProcesses {
 public:
  // Returns the few that have used the most since we first saw them, at most once a second.
  std::vector<process::Pid> take_newly_busy(const process::ProcessTable& processes, uint64_t now);
  bool has(process::Pid pid) const;

 private:
  struct Use {
    uint64_t first_cpu_ns = 0;
    bool is_picked = false;
  };

  absl::flat_hash_map<process::Pid, Use> uses_;
  uint64_t due_ = 0;
};

}  // namespace unspool::triggers
