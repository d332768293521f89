#include "cli/agent_loop.h"

#include <algorithm>

#include "base/error.h"
#include "capture/cpus.h"

namespace unspool::cli {
namespace {

constexpr uint64_t kWatchInterval = kSecond;  // For the kill switch and the CPUs.
// Longer than a debuginfod download may take.
constexpr uint64_t kStuckAfter = 600 * kSecond;

// The log drops a message that is the same as an earlier one.
std::string time_now() {
  const time_t now = time(nullptr);
  tm parts{};
  std::array<char, 32> text{};
  strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts));
  return text.data();
}

// What is left of a target since it was first checked: some CPUs and processes may have gone.
capture::Target what_remains(capture::Target target) {
  const std::vector<uint32_t> online = capture::online_cpus();
  const auto drop = [](auto& ids, const auto& has_gone) {
    if (!std::ranges::all_of(ids, has_gone)) std::erase_if(ids, has_gone);
  };
  drop(target.cpus, [&](uint32_t cpu) { return !std::ranges::binary_search(online, cpu); });
  drop(target.pids, [](process::Pid pid) { return !process::exists(pid); });
  return target;
}

}  // namespace

AgentLoop::AgentLoop(capture::Options options, capture::EventOptions events, AgentSchedule schedule,
                     RunControl& control, agent::Pipeline& pipeline, Log& log)
    : options_(std::move(options)),
      events_(std::move(events)),
      schedule_(std::move(schedule)),
      control_(control),
      pipeline_(pipeline),
      log_(log) {}

int AgentLoop::run() {
  follow_machine();
  std::exception_ptr failure;
  try {
    sample_until_end();
    stop_session();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  if (session_) control_.end_command();
  pipeline_.flush();
  if (failure) std::rethrow_exception(failure);
  return session_ ? control_.exit_status(log_) : 0;
}

void AgentLoop::sample_until_end() {
  uint64_t now = monotonic_ns();
  const uint64_t end = schedule_.duration_ns == 0 ? UINT64_MAX : now + schedule_.duration_ns;
  uint64_t next_take = now + schedule_.interval_ns;
  while (true) {
    now = last_turn_ = monotonic_ns();
    const uint64_t wake = std::min({end, next_take, now + kWatchInterval});
    if (control_.wait(wake - std::min(wake, now)) || monotonic_ns() >= end) return;
    if (monotonic_ns() >= next_take) {
      next_take =
          std::max(next_take, monotonic_ns() - (schedule_.interval_ns / 2)) + schedule_.interval_ns;
      if (session_) take();
    }
    // A command belongs to the session that launched it.
    if (!options_.target.is_command()) follow_machine();
  }
}

void AgentLoop::follow_machine() {
  const bool must_pause =
      !schedule_.kill_switch.empty() && access(schedule_.kill_switch.c_str(), F_OK) == 0;
  if (session_ && (must_pause || capture::cpu_hotplug_state() != cpus_)) {
    stop_session();
    control_.forget_session();
    session_.reset();
    if (!must_pause) log_.notice("{}: the CPUs have changed", time_now());
    restarts_ += must_pause ? 0 : 1;
  }
  if (must_pause && !is_paused_) {
    pipeline_.rest();
    log_.notice("{}: Paused while {} exists", time_now(), schedule_.kill_switch);
  }
  if (!must_pause && !session_) start_session();
  is_paused_ = must_pause;
}

void AgentLoop::start_session() {
  capture::Options options = options_;
  if (!cpus_.empty()) options.target = what_remains(options.target);
  cpus_ = capture::cpu_hotplug_state();
  capture::Plan plan = capture::plan_events(events_, options, log_);
  control_.start(session_.emplace(std::move(options), std::move(plan), log_), 0);
  log_.notice("{}: Recording, with a profile every {}", time_now(),
              format_duration(schedule_.interval_ns));
}

void AgentLoop::stop_session() {
  if (!session_) return;
  try {
    session_->stop();
  } catch (const Error& error) {
    take();
    throw error.within("sampling failed");
  }
  take();
}

void AgentLoop::take() { pipeline_.process(session_->take(), session_->kernel_bytes()); }

agent::Status AgentLoop::status() const {
  agent::Status status = pipeline_.status();
  status.is_paused = is_paused_;
  status.restarts = restarts_;
  status.is_stuck = monotonic_ns() > last_turn_ + kStuckAfter;
  return status;
}

}  // namespace unspool::cli
