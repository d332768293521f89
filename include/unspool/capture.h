#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "unspool/observers.h"

namespace unspool {

// What a Profiler and a Tracer have in common: one capture, from start to stop. It collects on
// threads of its own, installs no signal handlers and prints nothing. Use it from one thread at a
// time. Failures throw Exception.
class Capture {
 public:
  // Starts collecting, and then runs the command if there is one. Call it once.
  void start();
  // Waits up to that long for the capture to end by itself, and returns whether it has. It does
  // when the target exits, when collection fails, and when a Tracer has had all its events.
  bool wait(uint64_t timeout_ns = UINT64_MAX) const;
  // Becomes readable when wait() would return true.
  int finished_fd() const;
  // Collects what is still on its way. Throws if collection failed, but what was collected until
  // then can still be had.
  void stop();

  // The memory of its rings and BPF maps.
  uint64_t kernel_bytes() const;
  // The target's processes that have not exited, in order of their ids.
  std::vector<Pid> running_processes();

  // Zero unless the target is a command.
  Pid command_pid() const;
  // The command's status as a shell reports it, if there is one and it exits within the time.
  std::optional<int> command_status(uint64_t timeout_ns = 0);
  void signal_command(int signal);

 protected:
  class State;

  explicit Capture(std::unique_ptr<State> state);
  Capture(Capture&&) noexcept;
  Capture& operator=(Capture&&) noexcept;
  // Stops collecting. A command that is still running is left to run.
  ~Capture();

  State& state() const { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

}  // namespace unspool
