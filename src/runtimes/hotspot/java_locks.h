#pragma once

#include <absl/container/node_hash_map.h>

#include "runtimes/hotspot/frame_names.h"
#include "runtimes/hotspot/jvm.h"
#include "runtimes/locks.h"

namespace unspool::runtimes::hotspot {

// Recognises the waits for `synchronized` and for the locks of java.util.concurrent. A Java thread
// sleeps on a futex of its own, so only the JVM's memory says which lock it waits for, and only
// while it does. A wait that is over before we can look is taken to be for the lock that was last
// seen to be awaited in the same method.
class JavaLocks final : public Locks {
 public:
  JavaLocks(Jvm& jvm, process::MappedFilePtr library, const Memory& memory);

  std::optional<AwaitedLock> lock_of(const FutexWait& wait) override;
  bool is_pause(std::span<const Frame> frames) const override;
  bool is_watchdog(std::span<const Frame> frames) const { return is_in(watchdog_code_, frames); }

 private:
  class Name;
  using Functions = std::vector<std::pair<ElfAddress, uint64_t>>;  // Each is a start and a size.

  // A method that takes a lock.
  struct Site {
    bool is_monitor = false;
    uint64_t lock = 0;
    std::shared_ptr<Name> name;
  };

  Site* site_of(std::span<const Frame> frames);
  bool is_in(const Functions& functions, std::span<const Frame> frames) const;
  void look(const FutexWait& wait, Site& site);

  Jvm& jvm_;
  process::MappedFilePtr library_;
  const Memory& memory_;
  Functions monitor_code_;
  Functions pause_code_;
  Functions watchdog_code_;
  FrameNames names_;
  absl::node_hash_map<std::string, Site> sites_;
  absl::flat_hash_map<uint64_t, Site*> by_stack_;  // Null for a stack that waits for no lock.
};

}  // namespace unspool::runtimes::hotspot
