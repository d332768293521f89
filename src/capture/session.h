#pragma once

#include <memory>
#include <string_view>

#include "base/log.h"
#include "stacks/options.h"
#include "stacks/recorder.h"
#include "triggers/event_plan.h"
#include "unspool/memory.h"

namespace unspool::capture {

// One capture, from start to stop. It collects on a thread of its own; the caller's thread waits,
// takes recordings and names them.
class Session {
 public:
  // Checks all that can be checked and loads the programs, but runs and samples nothing.
  Session(stacks::Options options, triggers::EventPlan plan, Log& log);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // Gives the session a budget, and must come before start(). The owner must watch memory_use(),
  // and take the recording when that is full.
  void limit_memory(MemoryLimits limits);
  MemoryUse memory_use();

  // Starts collecting, and then releases the command if there is one.
  void start();

  // Becomes readable when the target has exited or collection has failed.
  int finished_fd() const;

  // Collects what is still on its way. Throws if collection failed; take() works regardless.
  void stop();

  // Returns what has been collected since the last call. It may be called while collection goes on.
  // After stop(), it also gives up the rings, maps and triggers, so that naming can have their
  // memory.
  stacks::Recording take();

  // Returns the alarms since the last call.
  std::vector<stacks::Alarm> take_alarms();
  bool has_stopped() const;

  uint64_t kernel_bytes() const;
  // Returns how often since the last call sampling has begun anew on CPUs that came online.
  uint64_t take_restarts();
  // Returns the target's processes that have not exited, in order of their ids.
  std::vector<Pid> running_processes();
  // Returns null unless the target is a command.
  process::Child* child();

 private:
  class Collector;
  std::unique_ptr<Collector> collector_;
};

}  // namespace unspool::capture
