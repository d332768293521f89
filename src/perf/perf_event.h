#pragma once

#include <linux/perf_event.h>

#include <span>
#include <string_view>
#include <vector>

#include "base/unique_fd.h"
#include "target/resolved_target.h"

namespace unspool::perf {

// Zeroed, sized, and on the clock that all our records use.
perf_event_attr new_perf_attr(uint32_t type, uint64_t config);

// Throws an error with the remedy that this machine calls for. `pid` is -1 for every process.
UniqueFd open_perf_event(const perf_event_attr& attr, int pid, int cpu, std::string_view name,
                         unsigned long flags = 0);

enum class PerfReach : uint8_t {
  cpus,     // Everything on a CPU, or in the cgroup. This takes CAP_PERFMON.
  threads,  // The target's threads and those that they start. Each costs more to switch and fork.
};

struct PerfEvents {
  uint32_t cpu = 0;
  std::vector<UniqueFd> fds;

  void enable() const;
  void disable() const;
};

// Opens the event on each of `cpus`, disabled. A CPU that has gone offline is left out, and all are
// if the threads have exited. For PerfReach::threads, they are those of `processes`.
std::vector<PerfEvents> open_perf_events(perf_event_attr attr, const target::ResolvedTarget& target,
                                         PerfReach reach, const std::vector<uint32_t>& cpus,
                                         std::string_view name,
                                         std::span<const Pid> processes = {});

// As PERF_SAMPLE_IDENTIFIER reports it.
uint64_t perf_event_id(const UniqueFd& event);

}  // namespace unspool::perf
