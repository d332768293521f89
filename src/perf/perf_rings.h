#pragma once

#include <absl/functional/function_ref.h>

#include <map>
#include <string>
#include <vector>

#include "base/byte_reader.h"
#include "base/memory_map.h"
#include "perf/perf_event.h"

namespace unspool::perf {

// One CPU's perf events, and the ring that they all write to. Only the collection thread reads the
// ring, under the collector's lock.
class PerfRing {
 public:
  // Maps a smaller ring than `bytes` if the limit on locked memory demands it.
  PerfRing(PerfEvents events, uint64_t bytes);

  const PerfEvents& events() const { return events_; }

  // Passes each record in the ring to `take`. A record that wraps around comes in two parts, of
  // which the first holds at least the header. Returns how many bytes were free just before the
  // records' room was given back, which tells whether the ring may have overflowed.
  uint64_t read(absl::FunctionRef<void(ByteSpan, ByteSpan)> take);

 private:
  PerfEvents events_;
  MemoryMap map_;
};

// One kind of perf event that writes records, with a ring for each CPU. The caller's thread opens
// and enables it; the collection thread then calls it under the collector's lock.
class PerfRings {
 public:
  // The events are disabled until enable().
  PerfRings(const perf_event_attr& attr, const target::ResolvedTarget& target, PerfReach reach,
            const std::vector<uint32_t>& cpus, std::string name, uint64_t ring_bytes);

  // Does nothing for events on the thread of a launched command, which its exec enables.
  void enable() const;
  void disable() const;
  // Begins recording on CPUs that have come online, and drops any records left in rings that it
  // replaces. `processes` must be the target's current processes, including any whose parents have
  // exited.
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

// Returns the eight bytes at `offset` of a record that comes in two parts, `record` and `rest`.
uint64_t word_at(ByteSpan record, ByteSpan rest, size_t offset);

}  // namespace unspool::perf
