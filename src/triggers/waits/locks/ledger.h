#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cstdint>

#include "process/procfs.h"

namespace unspool::triggers {

// Keeps the account of one lock: how much waiting has yet to be charged to a holder. Each release
// is charged with all the waiting since the previous one, by however many threads. Charging it only
// with the wait that it ends would blame a brief holder for the long one before it.
class Ledger {
 public:
  void begin_wait(Pid tid, uint64_t time);
  // A wait that times out is often begun again, so its time stays owed, to the next holder.
  void end_wait(Pid tid, uint64_t time);
  // Returns the time that `holder` is charged with. A release that wakes nobody goes unseen, as
  // when all the waiters have just timed out. The thread that takes the lock then is not charged
  // with its own waiting, nor with that of the threads that waited beside it. That time stays owed,
  // until a thread that did not wait through it releases the lock.
  uint64_t release(Pid holder, uint64_t time);
  // Returns the time that is owed for one thread's waits, which is then no longer owed.
  uint64_t write_off(Pid tid, uint64_t time);

 private:
  struct Debt {
    uint64_t time = 0;
    uint64_t until = 0;  // All of it was waited before then.
  };

  void add_debt(Pid tid, uint64_t wait_began);
  uint64_t advance_to(uint64_t time) { return latest_ = std::max(latest_, time); }

  absl::flat_hash_map<Pid, uint64_t> waiting_;  // When each wait began.
  // The waits that have ended, and the parts of others that a release left unpaid.
  absl::flat_hash_map<Pid, Debt> owed_;
  uint64_t released_at_ = 0;
  // The sum over `waiting_` of the later of the wait's beginning and `released_at_`. It lets the
  // usual release take the same time however many threads wait. It may wrap around.
  uint64_t sum_of_starts_ = 0;
  uint64_t latest_ = 0;  // Records from different CPUs may be a little out of order.
};

}  // namespace unspool::triggers
