#include "cli/agent_loop.h"

#include <algorithm>

#include "base/units.h"
#include "cli/history_flags.h"
#include "cli/period.h"
#include "process/procfs.h"
#include "target/cpus.h"

namespace unspool::cli {
namespace {

// How often the kill switch and memory are checked. A slow timer can't fill a recording in less
// than a second, and waking more often would be a good part of its cost.
uint64_t watch_interval(const EventOptions& events) {
  return agent::is_slow_timer(events) ? kSecond : 100 * kMillisecond;
}

// Longer than a debuginfod download may take.
constexpr uint64_t kStuckAfter = 600 * kSecond;

// What is left of a target since it was first checked: some CPUs and processes may have gone.
Target what_remains(Target target) {
  const std::vector<uint32_t> online = target::online_cpus();
  const auto drop = [](auto& ids, const auto& has_gone) {
    if (!std::ranges::all_of(ids, has_gone)) std::erase_if(ids, has_gone);
  };
  drop(target.cpus, [&](uint32_t cpu) { return !std::ranges::binary_search(online, cpu); });
  drop(target.pids, [](process::Pid pid) { return !process::exists(pid); });
  return target;
}

}  // namespace

AgentLoop::AgentLoop(Settings settings, AgentSchedule schedule, RunControl& control,
                     agent::Pipeline& pipeline, Log& log)
    : settings_(std::move(settings)),
      schedule_(std::move(schedule)),
      control_(control),
      pipeline_(pipeline),
      log_(log) {}

int AgentLoop::run() {
  follow_kill_switch();
  std::exception_ptr failure;
  try {
    sample_until_end();
    if (profiler_) stop_profiler();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  if (profiler_) control_.stop();
  tell_of_skipped_dumps(skipped_dumps_, log_);
  pipeline_.flush();
  if (failure) std::rethrow_exception(failure);
  return control_.exit_status(log_);
}

void AgentLoop::sample_until_end() {
  uint64_t now = monotonic_ns();
  const uint64_t end = schedule_.duration_ns == 0 ? UINT64_MAX : now + schedule_.duration_ns;
  uint64_t next_take = now + schedule_.interval_ns;
  while (true) {
    now = last_turn_ = monotonic_ns();
    const uint64_t wake = std::min({end, next_take, now + watch_interval(settings_.events)});
    if (control_.wait(wake - std::min(wake, now)) || monotonic_ns() >= end) return;
    if (monotonic_ns() >= next_take) {
      next_take =
          std::max(next_take, monotonic_ns() - (schedule_.interval_ns / 2)) + schedule_.interval_ns;
      if (profiler_) take();
    } else if (profiler_ && keeps_history()) {
      profiler_->make_room();
    } else if (profiler_) {
      pipeline_.keep_budget(*profiler_);
    }
    // A command belongs to the profiler that launched it.
    if (!settings_.options.target.is_command()) follow_kill_switch();
  }
}

void AgentLoop::take() {
  if (!keeps_history()) return pipeline_.take_from(*profiler_);
  const uint64_t skipped = profiler_->skipped_dumps();
  if (const auto reason = watch_history(*profiler_, control_, log_))
    pipeline_.take_from(*profiler_, *reason);
  skipped_dumps_ += profiler_->skipped_dumps() - skipped;
}

void AgentLoop::follow_kill_switch() {
  const bool must_pause =
      !schedule_.kill_switch.empty() && access(schedule_.kill_switch.c_str(), F_OK) == 0;
  if (profiler_ && must_pause) {
    stop_profiler();
    control_.forget_capture();
    profiler_.reset();
  }
  if (must_pause && !is_paused_) {
    pipeline_.rest();
    log_.notice("{}: Paused while {} exists", time_now(), schedule_.kill_switch);
  }
  if (!must_pause && !profiler_) start_profiler();
  is_paused_ = must_pause;
}

void AgentLoop::start_profiler() {
  Settings settings = settings_;
  if (has_started_) settings.options.target = what_remains(settings.options.target);
  has_started_ = true;
  pipeline_.share_memory_with(profiler_.emplace(settings));
  control_.start(*profiler_, 0);
  if (keeps_history()) {
    return log_.notice("{}: Recording, and keeping the last {}", time_now(),
                       format_duration(settings_.history.keep_ns));
  }
  log_.notice("{}: Recording, with a profile every {}", time_now(),
              format_duration(schedule_.interval_ns));
}

void AgentLoop::stop_profiler() {
  control_.stop();
  take();
  control_.check();
}

agent::Status AgentLoop::status() const {
  agent::Status status = pipeline_.status();
  status.skipped_dumps = skipped_dumps_;
  status.is_paused = is_paused_;
  status.is_stuck = monotonic_ns() > last_turn_ + kStuckAfter;
  return status;
}

}  // namespace unspool::cli
