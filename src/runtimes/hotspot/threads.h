#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>
#include <vector>

#include "base/time_share.h"
#include "bpf/runtimes/hotspot/layout.h"
#include "runtimes/hotspot/heap.h"

namespace unspool::runtimes::hotspot {

// The JVM's list of its Java threads. A thread is the address of its JavaThread.
class ThreadList {
 public:
  ThreadList(const Tables& tables, const Memory& memory);

  std::vector<uint64_t> newest(uint32_t most) const;  // The newest of all comes first.
  // Returns its id in the JVM's own PID namespace.
  process::Pid id_of(uint64_t thread) const;
  // Returns a pointer to its java.lang.Thread, which generational ZGC has coloured.
  uint64_t object_of(uint64_t thread) const;
  // Whether it is running Java code, or something that Java code called.
  bool has_java_frames(uint64_t thread) const;
  // Returns the ObjectMonitor that it is waiting to enter, or zero.
  uint64_t awaited_monitor(uint64_t thread) const { return memory_.pointer(thread + monitor_); }
  uint64_t object_of_monitor(uint64_t monitor) const;

 private:
  const Memory& memory_;
  uint64_t head_;
  std::optional<uint64_t> next_;  // A JVM without this has an array instead of a chain.
  uint64_t length_, array_;
  uint64_t os_thread_, id_;
  uint64_t object_, monitor_, monitors_object_;
  uint64_t state_, last_java_sp_;
  bool has_handles_;
};

// Reads the names that Java code has given its threads. The kernel's have room for 15 bytes, and
// are not set for the main thread or by another thread. Only the thread that handles records calls
// this.
class ThreadNames {
 public:
  ThreadNames(const Tables& tables, const Memory& memory, const abi::hotspot_layout& layout,
              const Classes& classes, const Heap& heap, const process::System& system);

  // Returns an empty text unless the thread is a Java thread. `comm` is the name that the kernel
  // had for it at `time`. The result is valid until the next call.
  std::string_view find(process::Pid tid, std::string_view comm, uint64_t time);
  // Returns the JavaThread of a thread that find() has been asked about, or else zero.
  uint64_t thread_of(process::Pid tid);
  const ThreadList& list() const { return list_; }

 private:
  struct Known {
    std::string comm;
    std::string name;
    process::Pid own_id = 0;
    uint64_t stale_at = 0;
    uint64_t used_at = 0;
  };

  uint64_t thread_with_id(process::Pid own_id, bool is_new);
  void read_ids(uint32_t most);
  std::string name_of(uint64_t thread) const;
  uint64_t reference_at(uint64_t address) const;
  void forget_idle(uint64_t time);

  const Memory& memory_;
  const abi::hotspot_layout& layout_;
  const Heap& heap_;
  const process::System& system_;
  ThreadList list_;
  std::optional<uint32_t> name_, characters_, coder_;  // Of Thread, and of String.

  absl::flat_hash_map<process::Pid, uint64_t> threads_;  // By their ids in the JVM's namespace.
  uint64_t listed_at_ = 0;
  TimeShare listing_{20};
  absl::flat_hash_map<process::Pid, Known> known_;
  uint64_t next_sweep_ = 0;
};

}  // namespace unspool::runtimes::hotspot
