#pragma once

#include <span>
#include <string_view>

#include "process/process_table.h"
#include "runtimes/host_walk.h"
#include "runtimes/instances.h"
#include "stacks/frame_info_cache.h"
#include "stacks/options.h"
#include "stacks/stack.h"
#include "stacks/stack_copy.h"

namespace unspool::stacks {

// A stack as a back end has it: in runtime addresses, and perhaps not walked to its end.
struct RawStack {
  Pid tid = 0;
  std::string_view thread_name;
  std::span<const uint64_t> kernel_frames;  // The first is exact; the rest are return addresses.
  std::span<const uint64_t> user_frames;    // A return address has had one subtracted.
  // Mappings newer than this were not known to the walk that found `user_frames`.
  process::Version view_version = UINT64_MAX;
  unwind::Ending ending = unwind::Ending::complete;  // It is ignored if `rest` finishes the walk.
  const StackCopy* rest = nullptr;                   // Set if the walk was handed off.
  const runtimes::Findings* findings = nullptr;  // What the runtimes' hooks found in the kernel.
  uint64_t time = 0;
};

// Makes a Stack from a RawStack: it ties each address to its file, finishes a walk that was handed
// off, and adds the runtimes' frames. Only the thread that handles records calls it.
class StackBuilder {
 public:
  StackBuilder(const Options& options, const process::System& system,
               process::ProcessTable& processes, FrameInfoCache& frame_info,
               runtimes::Instances& runtimes);

  // The result is valid until the next call.
  const Stack& build(process::Process& process, const RawStack& raw);

  // The time of the latest stack whose frames a runtime named by reading their process.
  uint64_t last_named_from_memory_at() const { return last_named_from_memory_at_; }

 private:
  unwind::Ending walk_user_stack(const process::Process& process, const RawStack& raw);
  void add_user_frame(const process::Mapping* mapping, RuntimeAddress address);
  // Returns whether one of the process's runtimes has changed how its code is unwound.
  bool follow_runtimes(process::Process& process);
  void add_listed_frames(const RawStack& raw, const process::AddressSpace& space);

  const Options& options_;
  const process::System& system_;
  size_t most_kernel_frames_;
  process::ProcessTable& processes_;
  FrameInfoCache& frame_info_;
  runtimes::Instances& runtimes_;
  runtimes::HostWalk host_walk_;
  uint64_t last_named_from_memory_at_ = 0;

  // These describe the stack that is being built. They are kept only to save allocations.
  std::vector<RuntimeAddress> addresses_;
  runtimes::Findings findings_;
  Stack stack_;
};

}  // namespace unspool::stacks
