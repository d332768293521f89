#include "target/target_watch.h"

#include <algorithm>

#include "base/clock.h"

namespace unspool::target {

bool TargetWatch::has_exited(uint64_t watermark) {
  if (!target_.named_have_exited()) return false;
  if (!target_.options().waits_for_descendants || !target_.threads().empty()) return true;

  // A daemon forks and exits at once, and the record of the fork may not have been handled yet. So
  // a table with no running process counts only once the records up to that moment have been
  // handled, and have added no process to it.
  if (seen_empty_at_ != 0 && processes_.starts() == starts_by_then_) {
    return watermark > seen_empty_at_;
  }
  const bool is_empty = std::ranges::none_of(processes_.pids(), process::is_running);
  seen_empty_at_ = is_empty ? monotonic_ns() : 0;
  starts_by_then_ = processes_.starts();
  return false;
}

}  // namespace unspool::target
