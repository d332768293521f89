#pragma once

#include <cstdint>

#include "process/process_table.h"
#include "target/resolved_target.h"

namespace unspool::target {

// Decides when the target has exited. The collection thread asks after each batch of records.
class TargetWatch {
 public:
  TargetWatch(const ResolvedTarget& target, const process::ProcessTable& processes)
      : target_(target), processes_(processes) {}

  // All records up to `watermark` have been handled.
  bool has_exited(uint64_t watermark);

  // Whether the answer waits only for one more batch, which had better come soon.
  bool is_confirming() const { return seen_empty_at_ != 0; }

 private:
  const ResolvedTarget& target_;
  const process::ProcessTable& processes_;
  uint64_t seen_empty_at_ = 0;
  uint64_t starts_by_then_ = 0;
};

}  // namespace unspool::target
