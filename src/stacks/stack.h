#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "process/labels.h"
#include "process/mapped_file.h"
#include "runtimes/frame.h"
#include "unspool/profile.h"
#include "unwind/ending.h"

namespace unspool::stacks {

using runtimes::Frame;

// A walked stack, tied to the files that were mapped when it was taken. It stays meaningful after
// its process has gone.
struct Stack {
  std::vector<Frame> frames;                  // Innermost first: the kernel's, then the user's.
  std::vector<process::MappedFilePtr> files;  // Keeps the frames' files alive.
  std::vector<runtimes::CodePtr> codes;       // Keeps the frames' code alive.
  unwind::Ending ending = unwind::Ending::no_user_stack;
  bool finished_in_kernel = false;

  process::Pid pid = 0;
  std::string process_name;
  std::string thread_name;
  process::LabelsPtr labels;  // The process's labels; null unless an observer gives any.
};

using StackPtr = std::shared_ptr<const Stack>;

struct Call;

// What a thread or task was working on.
struct Context {
  profile::Labels labels;      // In the form that Profile::contexts has.
  std::shared_ptr<Call> call;  // Null unless it was in a call that --during follows.
};

using ContextPtr = std::shared_ptr<const Context>;

// One or more equal occurrences of an event.
struct Occurrence {
  uint64_t time = 0;  // CLOCK_MONOTONIC
  process::Pid tid = 0;
  int16_t cpu = profile::Sample::kNoCpu;
  uint32_t event = 0;  // The meaning of this and of `tag` is up to the trigger.
  uint16_t tag = 0;
  uint64_t count = 1;
  uint64_t value = 0;     // The sum of their values.
  uint64_t duration = 0;  // From `time` to the end of the last, if they are waits.
  ContextPtr context;     // Null if there is none.
  StackPtr cause;         // The stack that ended the waits, or null.
  process::Pid cause_tid = 0;
  // Of `count`, the ticks that had no walk of their own, and the walks that the kernel finished
  // though the stack does not say so.
  uint64_t missed = 0;
  uint64_t finished_in_kernel = 0;
};

}  // namespace unspool::stacks
