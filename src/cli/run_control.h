#pragma once

#include <csignal>
#include <cstdint>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/unique_fd.h"
#include "unspool/capture.h"

namespace unspool::cli {

// Decides when a capture ends: on the target's exit, at -d, or on Ctrl-C, SIGTERM or SIGHUP.
// Construct it before any thread, so that they all leave those signals to it.
class RunControl {
 public:
  // If it `takes_dump_requests`, SIGUSR1 is one.
  explicit RunControl(bool takes_dump_requests = false);

  // Starts the capture, and the clock if `duration_ns` is not zero.
  void start(Capture& capture, uint64_t duration_ns);

  // Before the capture is destroyed, if wait() may still be called.
  void forget_capture() { capture_ = nullptr; }

  // Returns true once the capture should end, or false after `timeout_ns`.
  bool wait(uint64_t timeout_ns = UINT64_MAX);

  // For a view, which outlives its capture or has none: waits for a signal or request_end(), unless
  // one has come already. Returns false if it has not after `timeout_ms`.
  bool wait_for_user(int timeout_ms = -1);

  // Whether wait() has had a SIGUSR1 since the last call.
  bool take_dump_request() { return std::exchange(has_dump_request_, false); }

  // Ends either wait, from any thread.
  void request_end();

  // Stops the capture. A command that is still running is passed the signal that ended the
  // capture, or else SIGTERM. A second call does nothing.
  void stop();

  // Throws if collection failed. It is apart from stop(), so that what there is can be saved first.
  void check() const;

  // The command's, once it has had a moment to exit. Zero if it was we who ended it, or there is
  // none. Says what the command has left running.
  int exit_status(Log& log);

 private:
  Capture* capture_ = nullptr;
  sigset_t signals_{};
  UniqueFd signal_fd_;
  UniqueFd request_fd_;
  uint64_t deadline_ = UINT64_MAX;
  std::optional<Error> failure_;
  bool has_dump_request_ = false;
  bool has_ended_ = false;
  bool has_stopped_ = false;
  int signal_ = 0;
  bool from_terminal_ = false;
  bool we_ended_command_ = false;
  bool ended_with_command_ = false;
};

}  // namespace unspool::cli
