#pragma once

#include "runtimes/hotspot/boot_classes.h"
#include "runtimes/hotspot/frame_names.h"
#include "runtimes/hotspot/jvm.h"
#include "runtimes/tasks.h"

namespace unspool::runtimes::hotspot {

// The virtual threads of one JVM that are on no carrier. They are found as the JDK's own thread
// dump finds them, in the registry of thread containers. A task's id is its Thread's.
class VirtualThreads final : public Tasks {
 public:
  VirtualThreads(const Tables& tables, Jvm& jvm, const Memory& memory)
      : jvm_(jvm), memory_(memory), boot_classes_(tables, memory, jvm.classes) {}

  // Whether the program has made a virtual thread yet.
  bool is_in_use();
  bool has_too_many() const { return has_too_many_; }

  std::string_view name() const override { return "virtual threads"; }
  std::vector<ParkedTask> list() override;
  std::optional<TaskStack> stack_of(ParkedTask& task) override;
  bool is_idle(std::span<const Frame> frames) override;
  std::optional<TaskRoot> root_of(std::span<const Frame> frames) override;

 private:
  void read_states(Snapshot& snapshot);
  std::vector<uint64_t> all_threads(Snapshot& snapshot);
  uint64_t tail_of(Snapshot& snapshot, uint64_t thread);
  std::optional<ParkedTask> parked(Snapshot& snapshot, uint64_t thread);

  Jvm& jvm_;
  const Memory& memory_;
  BootClasses boot_classes_;
  uint64_t next_search_ = 0;
  bool has_too_many_ = false;
  uint64_t thread_class_ = 0;                       // Zero until it is in use.
  absl::flat_hash_map<int32_t, bool> readiness_;    // By each state of a parked thread.
  absl::flat_hash_map<uint64_t, uint64_t> listed_;  // The address of each task of the latest list.
  std::optional<Snapshot> second_look_;             // It is taken after `listed_`, to check that.
  FrameNames names_;
};

}  // namespace unspool::runtimes::hotspot
