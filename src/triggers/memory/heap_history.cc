#include "triggers/memory/heap_history.h"

#include <algorithm>

#include "base/clock.h"

namespace unspool::triggers {

void HeapHistory::on_process(process::ProcessChange change, Pid pid) {
  if (change == process::ProcessChange::executed) first_resident_[pid] = 0;
  if (change == process::ProcessChange::ended) first_resident_.erase(pid);
}

void HeapHistory::read(uint64_t now) {
  const uint64_t began = clock_ns(CLOCK_THREAD_CPUTIME_ID);
  // Growth is counted from the first reading, and a command may be well under way by now.
  if (start_ == 0 && workspace_.options.target.is_command()) {
    workspace_.recorder.add_heap_reading(0, 0, 0);
  }
  int64_t growth = 0;
  for (const Pid pid : workspace_.processes.pids()) {
    if (const std::optional<uint64_t> resident = process::anonymous_resident_bytes(pid)) {
      growth += static_cast<int64_t>(*resident -
                                     first_resident_.try_emplace(pid, *resident).first->second);
    } else if (!workspace_.system.is_running(pid)) {
      ledger_.end(pid);
    }
  }
  workspace_.recorder.add_heap_reading(now, sites_.live_bytes(), growth);
  if (start_ == 0) start_ = now;
  share_.charge(now, clock_ns(CLOCK_THREAD_CPUTIME_ID) - began);
  due_ = std::max(now + std::clamp((now - start_) / 50, 10 * kMillisecond, kSecond), share_.due());
}

}  // namespace unspool::triggers
