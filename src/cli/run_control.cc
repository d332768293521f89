#include "cli/run_control.h"

#include <absl/strings/str_join.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "base/text.h"
#include "process/procfs.h"

namespace unspool::cli {
namespace {

constexpr uint64_t kTimeToExit = 2 * kSecond;

void tell_of_survivors(const std::vector<Pid>& pids, bool ended_with_command, Log& log) {
  constexpr size_t kMostNamed = 5;
  if (pids.empty()) return;
  std::vector<std::string> names;
  for (const Pid pid : std::span(pids).first(std::min(pids.size(), kMostNamed))) {
    names.push_back(fmt::format("{} (pid {})", printable(process::name_of(pid)), pid));
  }
  if (pids.size() > kMostNamed) names.push_back(fmt::format("{} more", pids.size() - kMostNamed));
  log.notice("the command has exited, and these are still running: {}{}",
             absl::StrJoin(names, ", "),
             ended_with_command ? "; to go on watching them, give -d TIME" : "");
}

}  // namespace

RunControl::RunControl(bool takes_dump_requests) : request_fd_(eventfd(0, EFD_CLOEXEC)) {
  sigemptyset(&signals_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, a hang-up is to be ignored.
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (signal != SIGHUP || action.sa_handler != SIG_IGN) sigaddset(&signals_, signal);
  }
  if (takes_dump_requests) sigaddset(&signals_, SIGUSR1);
  // A closed pipe must be an error to report, not the end of an unwritten profile.
  sigset_t blocked = signals_;
  sigaddset(&blocked, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  signal_fd_.reset(signalfd(-1, &signals_, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!signal_fd_ || !request_fd_) throw Error::from_errno("can't watch for signals");
}

void RunControl::start(Capture& capture, uint64_t duration_ns) {
  capture_ = &capture;
  has_stopped_ = false;
  capture.start();
  if (duration_ns != 0) deadline_ = monotonic_ns() + duration_ns;
}

bool RunControl::wait(uint64_t timeout_ns) {
  const uint64_t started = monotonic_ns();
  const uint64_t until = std::min(deadline_, started + std::min(timeout_ns, UINT64_MAX - started));
  for (uint64_t now = started; !has_ended_;) {
    std::array<pollfd, 3> fds{{{signal_fd_.get(), POLLIN, 0},
                               {capture_ != nullptr ? capture_->finished_fd() : -1, POLLIN, 0},
                               {request_fd_.get(), POLLIN, 0}}};
    const uint64_t left = std::min(until - std::min(until, now), 60 * kSecond);
    const timespec timeout{static_cast<time_t>(left / kSecond), static_cast<long>(left % kSecond)};
    ppoll(fds.data(), fds.size(), &timeout, nullptr);
    signalfd_siginfo info{};
    if (read(signal_fd_.get(), &info, sizeof info) == sizeof info && info.ssi_signo != SIGUSR1) {
      signal_ = static_cast<int>(info.ssi_signo);
      from_terminal_ = info.ssi_code == SI_KERNEL;
    }
    has_dump_request_ |= info.ssi_signo == SIGUSR1;
    now = monotonic_ns();
    has_ended_ = fds[1].revents != 0 || fds[2].revents != 0 || signal_ != 0 || now >= deadline_;
    if (now >= until) break;
  }
  return has_ended_;
}

bool RunControl::wait_for_user(int timeout_ms) {
  std::array<pollfd, 2> fds{{{signal_fd_.get(), POLLIN, 0}, {request_fd_.get(), POLLIN, 0}}};
  return signal_ != 0 || TEMP_FAILURE_RETRY(poll(fds.data(), fds.size(), timeout_ms)) > 0;
}

void RunControl::request_end() { eventfd_write(request_fd_.get(), 1); }

void RunControl::stop() {
  if (std::exchange(has_stopped_, true)) return;
  try {
    capture_->stop();
  } catch (const std::exception& error) {
    failure_ = Error::from(error);
  }
  ended_with_command_ = deadline_ == UINT64_MAX && signal_ == 0 && capture_->command_status();
  // The terminal has signalled the command itself.
  if (capture_->command_pid() != 0 && !capture_->command_status() && !from_terminal_) {
    we_ended_command_ = signal_ == 0;
    capture_->signal_command(signal_ != 0 ? signal_ : SIGTERM);
  }
}

void RunControl::check() const {
  if (failure_) throw failure_->within("the capture was cut short");
}

int RunControl::exit_status(Log& log) {
  const Pid command = capture_ != nullptr ? capture_->command_pid() : 0;
  if (command == 0) return 0;
  const std::optional<int> status = capture_->command_status(kTimeToExit);
  if (!status) log.notice("the command is still running, as process {}", command);
  if (status) tell_of_survivors(capture_->running_processes(), ended_with_command_, log);
  return we_ended_command_ ? 0 : status.value_or(0);
}

}  // namespace unspool::cli
