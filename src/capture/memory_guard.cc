#include "capture/memory_guard.h"

#include "base/clock.h"

namespace unspool::capture {

// Measuring memory can take a millisecond, and batches can come much faster.
constexpr uint64_t kCheckInterval = 50 * kMillisecond;

MemoryGuard::MemoryGuard(MemoryLimits limits, triggers::Workspace& workspace)
    : limits_(std::move(limits)), workspace_(workspace) {
  workspace.frame_info.set_budget(limits_.frame_info_bytes);
  workspace.stacks.set_share(limits_.stack_bytes);
  workspace.recorder.copies().set_limit(limits_.copy_bytes);
}

void MemoryGuard::check(uint64_t now) {
  if (now < next_check_) return;
  next_check_ = now + kCheckInterval;
  check_frame_info();
  check_stacks();
  check_recording();
}

void MemoryGuard::check_frame_info() {
  const uint64_t share = limits_.frame_info_bytes;
  const uint64_t least = share / 4;
  const bool is_short = workspace_.frame_info.bytes() > least && !limits_.can_grow_by(share);
  workspace_.frame_info.set_budget(is_short ? least : share);
}

void MemoryGuard::check_stacks() {
  // The margin is for the stacks that come before the next check.
  const bool cuts =
      workspace_.stacks.is_over_share() && !limits_.can_grow_by(limits_.stack_bytes / 2);
  workspace_.stacks.cut_new_stacks(cuts);
  if (!cuts) return;
  workspace_.log.warn(
      "memory has run out, so new stacks are truncated as 'buffer full'; raise --memory");
}

// A full recording has to wait while the previous one is named. Naming and sending it will then
// take twice its size, so samples are given up if there is no room for that.
void MemoryGuard::check_recording() {
  const uint64_t recorded = workspace_.recorder.bytes();
  const bool loses = is_recording_full() && !limits_.can_grow_by(2 * recorded);
  workspace_.recorder.lose_new_samples(loses);
  if (!loses) return;
  workspace_.log.warn(
      "memory has run out while a profile is named, so samples are counted as lost; raise "
      "--memory, or lower -F");
}

}  // namespace unspool::capture
