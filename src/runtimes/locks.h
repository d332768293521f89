#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <span>

#include "runtimes/frame.h"

namespace unspool::runtimes {

// A thread that has gone to sleep on a futex.
struct FutexWait {
  process::Pid tid = 0;
  RuntimeAddress address;
  bool is_timed = false;
  bool is_for_mutex = false;      // The system call is of a form that only mutexes use.
  uint64_t stack_key = 0;         // Waits with equal keys have equal frames.
  std::span<const Frame> frames;  // Innermost first.
  // Records come late, so what is read from the thread's memory counts only if this is true after.
  absl::FunctionRef<bool()> is_still_waiting;
};

// What a wait has to do with a lock.
struct AwaitedLock {
  enum class Role : uint8_t {
    waits,
    hands_over,  // The thread has just released the lock, and waits for another to take it.
    none,
  };

  Role role = Role::waits;
  uint64_t id = 0;  // No other lock of the process has it at the same time.
  CodePtr marker;   // Its one function is named "[lock NAME]".
};

// The locks that a runtime builds from condition variables, which therefore look like idle threads.
// Only the thread that handles records calls this.
class Locks {
 public:
  virtual ~Locks() = default;

  // Returns nothing if the runtime has no part in the wait.
  virtual std::optional<AwaitedLock> lock_of(const FutexWait& wait) = 0;
  // Whether a thread that waits with these frames is held while the runtime stops all its threads.
  virtual bool is_pause(std::span<const Frame> /*frames*/) const { return false; }
};

}  // namespace unspool::runtimes
