#pragma once

#include <absl/functional/function_ref.h>

#include <map>
#include <string>
#include <vector>

#include "base/byte_reader.h"
#include "base/memory_map.h"
#include "perf/perf_event.h"

namespace unspool::perf {

// One CPU's events, and the ring that they all write to.
class PerfRing {
 public:
  // Settles for less than `bytes` if the limit on locked memory demands it.
  PerfRing(PerfEvents events, uint64_t bytes);

  const PerfEvents& events() const { return events_; }

  // A record that wraps around comes in two parts. The first holds at least its header.
  // Returns how many bytes were free before it made room.
  uint64_t read(absl::FunctionRef<void(ByteSpan, ByteSpan)> take);

 private:
  PerfEvents events_;
  MemoryMap map_;
};

// One kind of event that writes records, with a ring for each CPU.
class PerfRings {
 public:
  // The events are disabled until enable().
  PerfRings(const perf_event_attr& attr, const target::ResolvedTarget& target, PerfReach reach,
            const std::vector<uint32_t>& cpus, std::string name, uint64_t ring_bytes);

  // Those on a held command's thread are left to start at its exec.
  void enable() const;
  void disable() const;
  // Begins recording on CPUs that have come online. What their earlier rings hold is dropped.
  // `processes` are the target's by now, with any whose parents have exited.
  void add_cpus(std::vector<uint32_t> cpus, std::span<const Pid> processes);

  std::map<uint32_t, PerfRing>& by_cpu() { return rings_; }
  size_t size() const { return rings_.size(); }
  std::vector<int> fds() const;

 private:
  perf_event_attr attr_;
  const target::ResolvedTarget& target_;
  PerfReach reach_;
  std::string name_;
  uint64_t ring_bytes_;
  std::map<uint32_t, PerfRing> rings_;
};

// The eight bytes at `offset` of a record in two parts.
uint64_t word_at(ByteSpan record, ByteSpan rest, size_t offset);

}  // namespace unspool::perf
