#pragma once

#include <cstdint>

#include "process/process_table.h"
#include "target/resolved_target.h"

namespace unspool::target {

// Decides when the target has exited. The collection thread asks it after each batch of records,
// under the collector's lock.
class TargetWatch {
 public:
  TargetWatch(const ResolvedTarget& target, const process::ProcessTable& processes)
      : target_(target), processes_(processes) {}

  // Every record up to the time `watermark` must have been handled.
  bool has_exited(uint64_t watermark);

  // Whether the target seems to have exited, and only one more batch is needed to confirm it. The
  // collection thread should then not sleep for long.
  bool is_confirming() const { return seen_empty_at_ != 0; }

 private:
  const ResolvedTarget& target_;
  const process::ProcessTable& processes_;
  uint64_t seen_empty_at_ = 0;
  uint64_t starts_by_then_ = 0;
};

}  // namespace unspool::target
