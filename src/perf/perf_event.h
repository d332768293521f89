#pragma once

#include <linux/perf_event.h>

#include <span>
#include <string_view>
#include <vector>

#include "base/unique_fd.h"
#include "target/resolved_target.h"

namespace unspool::perf {

// Returns attributes that are zero but for their size, type, config and clock. The clock is
// CLOCK_MONOTONIC, which all our records use.
perf_event_attr new_perf_attr(uint32_t type, uint64_t config);

// Opens a perf event, or throws an error with the remedy that this machine calls for. `pid` is -1
// for every process.
UniqueFd open_perf_event(const perf_event_attr& attr, int pid, int cpu, std::string_view name,
                         unsigned long flags = 0);

// What a set of perf events is opened on.
enum class PerfReach : uint8_t {
  cpus,     // Everything on a CPU, or in the cgroup. This needs CAP_PERFMON.
  threads,  // The target's threads and any that they start. This slows their switches and forks.
};

// The descriptors of one perf event on one CPU: one for each thread with PerfReach::threads, and
// otherwise just one. The caller's thread opens those needed at the start; the collection thread
// then uses them under the collector's lock.
struct PerfEvents {
  uint32_t cpu = 0;
  std::vector<UniqueFd> fds;

  void enable() const;
  void disable() const;
};

// Opens the event, disabled, on each of `cpus`. A CPU that has gone offline is left out, and the
// result is empty if the threads have all exited. With PerfReach::threads, the event is opened on
// the threads of `processes`.
std::vector<PerfEvents> open_perf_events(perf_event_attr attr, const target::ResolvedTarget& target,
                                         PerfReach reach, const std::vector<uint32_t>& cpus,
                                         std::string_view name,
                                         std::span<const Pid> processes = {});

// Returns the event's id, as PERF_SAMPLE_IDENTIFIER reports it.
uint64_t perf_event_id(const UniqueFd& event);

}  // namespace unspool::perf
