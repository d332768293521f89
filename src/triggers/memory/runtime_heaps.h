#pragma once

#include <absl/container/flat_hash_map.h>

#include "base/clock.h"
#include "base/time_share.h"
#include "runtimes/heap.h"
#include "triggers/memory/heap_recorder.h"
#include "triggers/workspace.h"

namespace unspool::triggers {

// Reads the heap profiles that runtimes such as Go keep for themselves. It does so up to 100 times
// a second, since a process that has exited can't be read, but takes at most 1% of a CPU. Only the
// thread that handles records calls it.
class RuntimeHeaps {
 public:
  // `ledger` is null unless live blocks are followed.
  RuntimeHeaps(Workspace& workspace, Sites& sites, HeapLedger* ledger, HeapRecorder& recorder)
      : workspace_(workspace), sites_(sites), ledger_(ledger), recorder_(recorder) {}

  void on_process(process::ProcessChange change, Pid pid);
  uint64_t due() const { return due_; }
  void read_if_due(uint64_t now);
  void read(uint64_t now);

 private:
  struct Known {
    SitePtr site;
    runtimes::HeapSite latest;
  };

  struct Profiled {
    bool is_new = false;  // All that it has allocated belongs to the recording.
    absl::flat_hash_map<uint64_t, Known> sites;
  };

  SitePtr site_of(process::Process& process, const runtimes::HeapStack& found, uint64_t now);
  void read_process(process::Process& process, runtimes::Heap& heap, uint64_t now);

  Workspace& workspace_;
  Sites& sites_;
  HeapLedger* ledger_;
  HeapRecorder& recorder_;
  absl::flat_hash_map<Pid, Profiled> processes_;
  uint64_t due_ = 0;
  // A command's last allocations matter, so its first readings may take longer than their share.
  TimeShare share_{100, 25 * kMillisecond};
};

}  // namespace unspool::triggers
