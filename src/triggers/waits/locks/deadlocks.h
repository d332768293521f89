#pragma once

#include <span>
#include <vector>

#include "process/system.h"

namespace unspool::triggers {

// A thread that has long been waiting, with no timeout, for what may be one of glibc's mutexes.
struct MutexWaiter {
  Pid pid = 0;
  Pid tid = 0;
  RuntimeAddress mutex;
};

// Returns each cycle in which every thread waits for a mutex that the next one holds. No thread in
// a deadlock wakes another, so this reads the owner's id that glibc keeps in a mutex.
std::vector<std::vector<Pid>> find_deadlocks(std::span<const MutexWaiter> waiters,
                                             const process::System& system);

}  // namespace unspool::triggers
