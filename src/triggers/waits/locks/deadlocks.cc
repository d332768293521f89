#include "triggers/waits/locks/deadlocks.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>

namespace unspool::triggers {
namespace {

// Returns an id in the waiter's own PID namespace, or zero.
Pid owner_of(const MutexWaiter& waiter, const process::System& system) {
  constexpr uint64_t kOwnerOffset = 8;
  Bytes owner(sizeof(Pid));
  owner.resize(system.read_memory(waiter.tid, waiter.mutex + kOwnerOffset, owner));
  return number_at<Pid>(owner, 0);
}

}  // namespace

std::vector<std::vector<Pid>> find_deadlocks(std::span<const MutexWaiter> waiters,
                                             const process::System& system) {
  absl::flat_hash_map<std::pair<Pid, Pid>, Pid> tids;  // By process, and id in its own namespace.
  for (const MutexWaiter& waiter : waiters) {
    if (const auto own = system.credentials_of(waiter.tid)) {
      tids[{waiter.pid, own->own_pid}] = waiter.tid;
    }
  }
  std::map<Pid, Pid> blockers;
  for (const MutexWaiter& waiter : waiters) {
    const auto owner = tids.find({waiter.pid, owner_of(waiter, system)});
    if (owner != tids.end()) blockers[waiter.tid] = owner->second;
  }

  std::vector<std::vector<Pid>> cycles;
  while (!blockers.empty()) {
    std::vector<Pid> chain;
    Pid tid = blockers.begin()->first;
    while (const auto link = blockers.extract(tid)) {
      chain.push_back(std::exchange(tid, link.mapped()));
    }
    const auto repeated = std::ranges::find(chain, tid);
    if (repeated != chain.end()) cycles.emplace_back(repeated, chain.end());
  }
  return cycles;
}

}  // namespace unspool::triggers
