#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "process/labels.h"
#include "process/mapped_file.h"
#include "runtimes/code.h"
#include "unspool/profile.h"
#include "unwind/ending.h"

namespace unspool::stacks {

// One call on a stack, before it has a name.
struct Frame {
  const process::MappedFile* file = nullptr;  // Null for the kernel and for code without a file.
  uint64_t address = 0;  // An ELF address in `file`; without one, a runtime address.
  profile::FrameKind kind = profile::FrameKind::native;
  // If a runtime names the frame, this is its code, and `address` is a position in that code.
  const runtimes::Code* code = nullptr;

  bool operator==(const Frame&) const = default;

  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Frame& frame) {  // NOLINT(*-identifier-naming)
    return Hash::combine(std::move(hash), frame.file, frame.address, frame.kind, frame.code);
  }
};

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

// One or more equal occurrences of an event.
struct Occurrence {
  uint64_t time = 0;  // CLOCK_MONOTONIC
  process::Pid tid = 0;
  int16_t cpu = profile::Sample::kNoCpu;
  uint32_t event = 0;  // The meaning of this and of `tag` is up to the trigger.
  uint16_t tag = 0;
  uint64_t count = 1;
  uint64_t value = 0;          // The sum of their values.
  uint64_t duration = 0;       // From `time` to the end of the last, if they are waits.
  process::LabelsPtr context;  // Null if there is none.
  StackPtr cause;              // The stack that ended the waits, or null.
  process::Pid cause_tid = 0;
};

}  // namespace unspool::stacks
