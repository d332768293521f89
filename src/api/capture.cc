#include "api/capture_state.h"

#include <poll.h>

#include <algorithm>
#include <climits>

#include "base/clock.h"

namespace unspool {

Capture::Capture(std::unique_ptr<State> state) : state_(std::move(state)) {}
Capture::Capture(Capture&&) noexcept = default;
Capture& Capture::operator=(Capture&&) noexcept = default;
Capture::~Capture() = default;

void Capture::start() {
  state_->on_start();
  state_->session().start();
}

bool Capture::wait(uint64_t timeout_ns) const {
  const uint64_t started = monotonic_ns();
  for (uint64_t waited = 0;; waited = monotonic_ns() - started) {
    const uint64_t left = std::min(timeout_ns - std::min(timeout_ns, waited), 3600 * kSecond);
    const timespec timeout{static_cast<time_t>(left / kSecond), static_cast<long>(left % kSecond)};
    pollfd finished{finished_fd(), POLLIN, 0};
    if (ppoll(&finished, 1, &timeout, nullptr) > 0) return true;
    if (left == 0) return false;
  }
}

int Capture::finished_fd() const { return state_->session().finished_fd(); }

void Capture::stop() { state_->session().stop(); }

uint64_t Capture::kernel_bytes() const { return state_->session().kernel_bytes(); }

Pid Capture::command_pid() const {
  const process::Child* child = state_->session().child();
  return child != nullptr ? child->pid() : 0;
}

std::optional<int> Capture::command_status(uint64_t timeout_ns) {
  process::Child* child = state_->session().child();
  if (child == nullptr) return std::nullopt;
  return child->wait(std::min(timeout_ns, INT_MAX * kMillisecond));
}

void Capture::signal_command(int signal) {
  if (const process::Child* child = state_->session().child()) child->send(signal);
}

std::vector<Pid> Capture::running_processes() { return state_->session().running_processes(); }

}  // namespace unspool
