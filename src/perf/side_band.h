#pragma once

#include <vector>

#include "base/log.h"
#include "perf/perf_rings.h"
#include "process/process_table.h"
#include "stacks/timeline.h"

namespace unspool::perf {

// Keeps the process table up to date from perf's MMAP2, COMM, FORK and EXIT records.
class SideBand final : public stacks::RecordSource {
 public:
  SideBand(const target::ResolvedTarget& target, PerfReach reach, process::ProcessTable& processes,
           Log& log);

  std::vector<int> fds() const override { return rings_.fds(); }
  uint64_t kernel_bytes() const;
  void read(stacks::Timeline& timeline) override;
  void handle(ByteSpan record) override;

  // These have come online, or come back. Their rings have just been read.
  void add_cpus(const std::vector<uint32_t>& cpus);

 private:
  void handle_mapping(ByteReader& body);

  process::ProcessTable& processes_;
  Log& log_;
  PerfRings rings_;
};

}  // namespace unspool::perf
