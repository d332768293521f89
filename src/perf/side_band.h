#pragma once

#include <vector>

#include "perf/perf_rings.h"
#include "stacks/assembly.h"
#include "stacks/timeline.h"

namespace unspool::perf {

// Reads the rings in which perf reports mappings, renames, forks and exits, and keeps the process
// table up to date from them. The collection thread calls it under the collector's lock.
class SideBand final : public stacks::RecordSource {
 public:
  SideBand(const target::ResolvedTarget& target, PerfReach reach, stacks::Assembly& assembly);

  std::vector<int> fds() const override { return rings_.fds(); }
  uint64_t kernel_bytes() const;
  void read(stacks::Timeline& timeline) override;
  void handle(ByteSpan record) override;

  // Opens rings on CPUs that have come online, or come back. Their old rings have just been read.
  void add_cpus(const std::vector<uint32_t>& cpus);

 private:
  stacks::Assembly& assembly_;
  PerfRings rings_;
};

}  // namespace unspool::perf
