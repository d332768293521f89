#pragma once

#include <absl/container/flat_hash_map.h>

#include "base/time_share.h"
#include "triggers/memory/heap_ledger.h"
#include "triggers/workspace.h"

namespace unspool::triggers {

// Notes from time to time how much is live, beside how far the target's resident memory has grown.
// Only the thread that handles records calls it.
class HeapHistory {
 public:
  HeapHistory(Workspace& workspace, const Sites& sites, HeapLedger& ledger)
      : workspace_(workspace), sites_(sites), ledger_(ledger) {}

  void on_process(process::ProcessChange change, Pid pid);
  uint64_t due() const { return due_; }
  void read(uint64_t now);

 private:
  Workspace& workspace_;
  const Sites& sites_;
  HeapLedger& ledger_;
  absl::flat_hash_map<Pid, uint64_t> first_resident_;
  uint64_t start_ = 0;
  uint64_t due_ = 0;
  TimeShare share_{200};
};

}  // namespace unspool::triggers
