#pragma once

#include <vector>

#include "base/log.h"
#include "capture/perf_event.h"
#include "capture/timeline.h"
#include "process/process_table.h"

namespace unspool::capture {

// Keeps the process table up to date from perf's MMAP2, COMM, FORK and EXIT records.
class SideBand final : public RecordSource {
 public:
  SideBand(const Scope& scope, PerfReach reach, process::ProcessTable& processes, Log& log);

  std::vector<int> fds() const override { return descriptors_of(events_); }
  void read(Timeline& timeline) override;
  void handle(ByteSpan record) override;

 private:
  void handle_mapping(ByteReader& body);

  process::ProcessTable& processes_;
  Log& log_;
  std::vector<PerfEvents> events_;
  std::vector<PerfRing> rings_;
};

}  // namespace unspool::capture
