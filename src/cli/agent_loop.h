#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "agent/pipeline.h"
#include "base/clock.h"
#include "cli/run_control.h"

namespace unspool::cli {

struct AgentSchedule {
  uint64_t interval_ns = 10 * kSecond;
  uint64_t duration_ns = 0;  // Zero for no end.
  std::string kill_switch;
};

// Takes a profile each interval. It ends the profiler while the kill switch is on, which detaches
// us from the kernel.
class AgentLoop {
 public:
  AgentLoop(Settings settings, AgentSchedule schedule, RunControl& control,
            agent::Pipeline& pipeline, Log& log);

  // Until `control` says, or sampling fails. Everything sampled is published and flushed either
  // way. Returns the exit status.
  int run();

  // May be called from any thread.
  agent::Status status() const;

 private:
  bool keeps_history() const { return settings_.history.keep_ns != 0; }
  void sample_until_end();
  // A flight recorder gives a profile only if a dump is due.
  void take();
  void follow_kill_switch();
  void start_profiler();
  void stop_profiler();

  Settings settings_;
  AgentSchedule schedule_;
  RunControl& control_;
  agent::Pipeline& pipeline_;
  Log& log_;
  std::optional<Profiler> profiler_;
  bool has_started_ = false;
  std::atomic<uint64_t> skipped_dumps_ = 0;
  std::atomic<bool> is_paused_ = false;
  std::atomic<uint64_t> last_turn_ = monotonic_ns();
};

}  // namespace unspool::cli
