#include <poll.h>

#include <algorithm>
#include <climits>

#include "api/profiler_parts.h"
#include "base/clock.h"

namespace unspool {
namespace {

stacks::Options capture_options(const Settings& settings) {
  // A debug file may hold the unwind rules as well as the names.
  return {settings.options, settings.symbols.debug_dirs};
}

naming::Naming naming_for(const Settings& settings) {
  if (settings.names_frames) return naming::Naming::now;
  return settings.names_local_frames ? naming::Naming::by_server : naming::Naming::later;
}

}  // namespace

Profiler::Parts::Parts(const Settings& settings)
    : log(settings.messages),
      namer(settings.symbols, naming_for(settings), log),
      session(capture_options(settings), plan(settings), log) {}

Profiler::Parts::Parts(stacks::Options options, triggers::EventPlan plan, const Messages& messages)
    : log(messages),
      namer({}, naming::Naming::later, log),
      session(std::move(options), std::move(plan), log) {}

triggers::EventPlan Profiler::Parts::plan(const Settings& settings) {
  target::check_target(settings.options.target);
  triggers::EventPlan planned =
      triggers::plan_events(settings.events, capture_options(settings), log);
  events = planned.events;
  return planned;
}

Profiler::Profiler(const Settings& settings) : parts_(std::make_unique<Parts>(settings)) {}
Profiler::Profiler(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Profiler::Profiler(Profiler&&) noexcept = default;
Profiler& Profiler::operator=(Profiler&&) noexcept = default;
Profiler::~Profiler() = default;

void Profiler::start() { parts_->session.start(); }

bool Profiler::wait(uint64_t timeout_ns) const {
  const uint64_t started = monotonic_ns();
  for (uint64_t waited = 0;; waited = monotonic_ns() - started) {
    const uint64_t left = std::min(timeout_ns - std::min(timeout_ns, waited), 3600 * kSecond);
    const timespec timeout{static_cast<time_t>(left / kSecond), static_cast<long>(left % kSecond)};
    pollfd finished{finished_fd(), POLLIN, 0};
    if (ppoll(&finished, 1, &timeout, nullptr) > 0) return true;
    if (left == 0) return false;
  }
}

int Profiler::finished_fd() const { return parts_->session.finished_fd(); }

void Profiler::stop() { parts_->session.stop(); }

profile::Profile Profiler::take() { return take_edited({}); }

profile::Profile Profiler::take_edited(const std::function<void(profile::Profile&)>& edit) {
  stacks::Recording recording = parts_->session.take();
  const size_t recorded = recording.profile.samples.size();
  if (edit) edit(recording.profile);
  if (recording.profile.samples.size() < recorded) stacks::drop_unsampled(recording);
  parts_->files = recording.files;
  return parts_->namer.name(std::move(recording));
}

std::span<const profile::Event> Profiler::events() const { return parts_->events; }

uint64_t Profiler::kernel_bytes() const { return parts_->session.kernel_bytes(); }

Pid Profiler::command_pid() const {
  const process::Child* child = parts_->session.child();
  return child != nullptr ? child->pid() : 0;
}

std::optional<int> Profiler::command_status(uint64_t timeout_ns) {
  process::Child* child = parts_->session.child();
  if (child == nullptr) return std::nullopt;
  return child->wait(std::min(timeout_ns, INT_MAX * kMillisecond));
}

void Profiler::signal_command(int signal) {
  if (const process::Child* child = parts_->session.child()) child->send(signal);
}

}  // namespace unspool
