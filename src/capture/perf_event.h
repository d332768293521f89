#pragma once

#include <absl/functional/function_ref.h>
#include <linux/perf_event.h>

#include <string_view>
#include <vector>

#include "base/byte_reader.h"
#include "base/memory_map.h"
#include "base/unique_fd.h"
#include "capture/scope.h"

namespace unspool::capture {

// Zeroed, sized, and on the clock that all our records use.
perf_event_attr new_perf_attr(uint32_t type, uint64_t config);

// Throws an error with the remedy that this machine calls for. `pid` is -1 for every process.
UniqueFd open_perf_event(const perf_event_attr& attr, int pid, int cpu, std::string_view name,
                         unsigned long flags = 0);

enum class PerfReach : uint8_t {
  cpus,     // Everything on a CPU, or in the cgroup. This takes CAP_PERFMON.
  threads,  // The scope's threads and those that they start. Each costs more to switch and fork.
};

struct PerfEvents {
  uint32_t cpu = 0;
  std::vector<UniqueFd> fds;
};

// Opens the event on each of `cpus`, disabled: see enable_perf_events.
std::vector<PerfEvents> open_perf_events(perf_event_attr attr, const Scope& scope, PerfReach reach,
                                         const std::vector<uint32_t>& cpus, std::string_view name);

// Those on a held command's thread are left to start at its exec.
void enable_perf_events(const std::vector<PerfEvents>& events, const Scope& scope, PerfReach reach);
void disable_perf_events(const std::vector<PerfEvents>& events);

std::vector<int> descriptors_of(const std::vector<PerfEvents>& events);

// As PERF_SAMPLE_IDENTIFIER reports it.
uint64_t perf_event_id(const UniqueFd& event);

// The ring that one CPU's events all write to.
class PerfRing {
 public:
  // Settles for less than `bytes` if the limit on locked memory demands it.
  PerfRing(const PerfEvents& events, uint64_t bytes);

  // A record that wraps around comes in two parts. The first holds at least its header.
  // Returns how many bytes were free before it made room.
  uint64_t read(absl::FunctionRef<void(ByteSpan, ByteSpan)> take);

 private:
  MemoryMap map_;
};

// The eight bytes at `offset` of a record in two parts.
uint64_t word_at(ByteSpan record, ByteSpan rest, size_t offset);

}  // namespace unspool::capture
