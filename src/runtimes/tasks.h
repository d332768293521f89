#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "runtimes/frame.h"
#include "runtimes/runtime.h"
#include "unwind/machine.h"

namespace unspool::runtimes {

constexpr std::string_view kTooManyTasks =
    "a process has too many tasks to read, so from now on its waits are its threads'";

// A task that is not on a thread.
struct ParkedTask {
  uint64_t id = 0;        // No other task of the process has it at the same time.
  uint64_t turn = 0;      // It changes whenever the task has run, so its stack may have changed.
  bool is_ready = false;  // The task waits only for a thread to run it.

  bool operator==(const ParkedTask&) const = default;
};

// A parked task's stack. It is either frames that the runtime has named, or a machine's stack.
struct TaskStack {
  std::vector<CodeFrame> frames;  // Innermost first.
  unwind::Ending ending = unwind::Ending::complete;

  std::optional<unwind::Registers> registers;
  Bytes bytes;  // They start at the stack pointer.
};

// How to make the stack of a thread that is running a task start as that task's does.
struct TaskRoot {
  size_t own_frames = 0;            // How many of the innermost frames are the task's.
  std::vector<CodeFrame> awaiters;  // The frames of the tasks that await it, innermost first.
};

// The things that a runtime schedules onto threads by itself, such as goroutines. They wait without
// the kernel's knowledge, so they are read from the process's memory while it runs. Only the thread
// that handles records calls this.
class Tasks {
 public:
  virtual ~Tasks() = default;

  // What profiles show in place of a thread's name, such as "goroutines". It is a literal.
  virtual std::string_view name() const = 0;

  virtual std::vector<ParkedTask> list() = 0;
  // `task` is from the latest list(), and is brought up to date if it has moved since. Returns
  // nothing if the task is now on a thread, or has ended.
  virtual std::optional<TaskStack> stack_of(ParkedTask& task) = 0;

  // Whether a thread or task that waits with these frames, innermost first, is only the runtime
  // waiting for something to do.
  virtual bool is_idle(std::span<const Frame> frames) = 0;
  // Returns nothing unless the frames are those of a thread that is running a task, and begin with
  // others than the task's.
  virtual std::optional<TaskRoot> root_of(std::span<const Frame> /*frames*/) {
    return std::nullopt;
  }
};

}  // namespace unspool::runtimes
