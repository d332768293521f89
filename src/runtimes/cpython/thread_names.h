#pragma once

#include <absl/container/flat_hash_map.h>

#include "base/clock.h"
#include "base/time_share.h"
#include "runtimes/cpython/modules.h"

namespace unspool::runtimes::cpython {

// Reads the names that the threading module has for a process's threads. The kernel is not told of
// those before 3.14, and then keeps only 15 bytes. Only the thread that handles records calls it.
class ThreadNames {
 public:
  ThreadNames(const Version& version, uint64_t bias, const process::System& system,
              process::Pid pid)
      : version_(version),
        system_(system),
        memory_(system, pid),
        active_(version.layout.runtime + bias, "threading", "_active") {}

  // Returns an empty text unless Python started the thread. The result is valid until the next
  // call.
  std::string_view find(process::Pid tid, uint64_t time);

 private:
  struct Known {
    std::string name;
    uint64_t first_seen_at = 0;
    uint64_t stale_at = 0;
  };

  std::string read_name(process::Pid own_id);
  void list_threads(Objects& objects);

  const Version& version_;
  const process::System& system_;
  Memory memory_;
  KnownObjects known_objects_;
  ModuleVariable active_;
  absl::flat_hash_map<process::Pid, uint64_t>
      threads_;  // Each Thread object, by its id in the process's namespace.
  TimeShare listing_{50, 5 * kMillisecond};
  absl::flat_hash_map<process::Pid, Known> known_;
};

}  // namespace unspool::runtimes::cpython
