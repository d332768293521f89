#include "triggers/memory/busy_processes.h"

#include <unistd.h>

#include <algorithm>

#include "base/clock.h"

namespace unspool::triggers {

std::vector<process::Pid> BusyProcesses::take_newly_busy(const process::ProcessTable& processes,
                                                         uint64_t now) {
  constexpr uint64_t kLeastUse = 10 * kMillisecond;
  constexpr size_t kMostAtOnce = 8;
  if (now < due_) return {};
  // The second look comes sooner, so that a short recording is not empty.
  due_ = now + (due_ == 0 ? 100 * kMillisecond : kSecond);
  const auto before = std::exchange(uses_, {});
  std::vector<std::pair<uint64_t, process::Pid>> candidates;
  for (const process::Pid pid : processes.pids()) {
    const auto known = before.find(pid);
    if (known != before.end() && known->second.is_picked) {
      uses_.insert(*known);
      continue;
    }
    const uint64_t cpu = process::cpu_time_of(pid);
    const Use use = uses_[pid] = known != before.end() ? known->second : Use{cpu};
    // Each hit in our own process would make a record, whose handling would make more hits.
    if (cpu >= use.first_cpu_ns + kLeastUse && std::cmp_not_equal(pid, getpid())) {
      candidates.emplace_back(cpu - use.first_cpu_ns, pid);
    }
  }
  std::ranges::sort(candidates, std::greater());
  candidates.resize(std::min(candidates.size(), kMostAtOnce));
  std::vector<process::Pid> picked;
  for (const auto& [used, pid] : candidates) {
    uses_[pid].is_picked = true;
    picked.push_back(pid);
  }
  return picked;
}

bool BusyProcesses::has(process::Pid pid) const {
  const auto found = uses_.find(pid);
  return found != uses_.end() && found->second.is_picked;
}

}  // namespace unspool::triggers
