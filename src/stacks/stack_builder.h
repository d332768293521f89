#pragma once

#include <span>
#include <string_view>

#include "process/process_table.h"
#include "runtimes/runtimes.h"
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
  std::span<const uint64_t> user_frames;    // Addresses to look up.
  // Mappings newer than this were not known to the walk that found `user_frames`.
  process::Version view_version = UINT64_MAX;
  unwind::Ending ending = unwind::Ending::complete;  // Unless `rest` goes on from there.
  const StackCopy* rest = nullptr;
  const runtimes::Walk* interpreted = nullptr;
  uint64_t time = 0;
};

// Places raw stacks in their processes, finishing the walk where it needs it.
class StackBuilder {
 public:
  StackBuilder(const Options& options, process::ProcessTable& processes, FrameInfoCache& frame_info,
               runtimes::Runtimes& runtimes);

  // The result is valid until the next call.
  const Stack& build(process::Process& process, const RawStack& raw);

 private:
  unwind::Ending walk_user_stack(const process::Process& process, const RawStack& raw);
  void add_user_frame(const process::Mapping* mapping, RuntimeAddress address);
  void add_interpreted_frames(const RawStack& raw);

  unwind::Method method_;
  size_t most_kernel_frames_;
  process::ProcessTable& processes_;
  FrameInfoCache& frame_info_;
  runtimes::Runtimes& runtimes_;
  std::vector<RuntimeAddress> addresses_;
  std::vector<uint32_t> frame_ends_;  // As in runtimes::NativeFrame.
  Stack stack_;
};

}  // namespace unspool::stacks
