#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <span>

#include "runtimes/findings.h"
#include "runtimes/resident.h"
#include "unwind/machine.h"

namespace unspool::runtimes {

// The thread whose stack is being walked.
struct WalkedThread {
  process::Pid tid = 0;
  uint64_t thread_pointer = 0;  // Zero unless the thread is blocked: see StackCopy.
  uint64_t stack_pointer = 0;
};

// Runs the hooks of bpf/runtimes/ in user space, from the same source as the kernel does. They read
// the process's memory as it is now. Only the thread that handles records calls it.
class HostWalk {
 public:
  explicit HostWalk(const process::System& system);
  ~HostWalk();

  // Has the unwind hook step over the native frame of that index, whose stack is in `machine` and
  // whose code is in `mapping`. Adds its note to `findings`, and changes `registers` unless it
  // returns WALK_HANDED_OFF.
  abi::walk_outcome step(const Resident& resident, const process::Mapping& mapping,
                         const WalkedThread& thread, size_t index, unwind::Registers& registers,
                         unwind::Machine& machine, Findings& findings);

  // Has the next_frame hook list a thread's frames, and adds their functions to `resident`. The
  // thread must be blocked, so that its frames hold still while we read them.
  FrameList list_frames(Resident& resident, const WalkedThread& thread,
                        std::span<const uint32_t> frame_ends);

  // Has the next_label hook read the context of a blocked thread, or of a parked task if `task` is
  // not zero. Returns what would follow a context_record, which is valid until the next call.
  ByteSpan list_labels(const Resident& resident, const WalkedThread& thread,
                       const abi::registers& registers, uint64_t task);

 private:
  class State;

  State& begin(const Resident& resident, const WalkedThread& thread);

  const process::System& system_;
  std::unique_ptr<State> state_;  // It is large, and most sessions never need it.
  // What hooks have passed to keep_rule(), by the runtime's generation, the mapping and the
  // address.
  absl::flat_hash_map<std::tuple<uint64_t, process::Version, uint64_t>, abi::rule> kept_rules_;
};

}  // namespace unspool::runtimes
