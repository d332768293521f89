#pragma once

#include <absl/functional/function_ref.h>

#include "process/procfs.h"
#include "runtimes/weave.h"

namespace unspool::runtimes {

// A thread that is not running, so that its frames hold still while we read them.
struct RestingThread {
  process::Pid tid = 0;
  uint64_t thread_pointer = 0;
  uint64_t stack_pointer = 0;
};

using TextSink = absl::FunctionRef<void(const abi::text_record&, ByteSpan piece)>;

// Runs the kernel's own walkers here, on the process's memory. Every function is described.
Walk walk_resting_thread(const abi::runtime& runtime, const RestingThread& thread,
                         std::span<const NativeFrame> natives, TextSink describe);

}  // namespace unspool::runtimes
