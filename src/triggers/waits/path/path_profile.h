#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <vector>

#include "triggers/waits/path/history.h"

namespace unspool::triggers {

// One sample of the clock. Its stack belongs to whoever keeps the ticks.
struct Tick {
  uint64_t time = 0;
  const stacks::Stack* stack = nullptr;
  Pid tid = 0;
  uint32_t count = 1;
  stacks::ContextPtr context;
};

// Time on the critical path that is given to one stack.
struct PathSample {
  Leg::Kind kind = Leg::Kind::running;
  uint32_t wait_kind = abi::WAIT_SLEEP;  // For Leg::Kind::blocked.
  const stacks::Stack* stack = nullptr;  // Null if none is known.
  const stacks::Stack* cause = nullptr;
  Pid tid = 0;
  Pid cause_tid = 0;
  uint64_t since = 0;
  uint64_t until = 0;
  uint64_t value = 0;
  const stacks::Context* context = nullptr;  // It belongs to the tick or the wait.
};

// Gives the legs of a critical path to stacks. The values add up to the legs' length exactly.
class PathProfile {
 public:
  // `ticks` are in order of time, and must outlive this.
  PathProfile(const std::deque<Tick>& ticks, uint64_t clock_period)
      : ticks_(ticks), clock_period_(clock_period) {}

  void add(const Leg& leg);
  std::vector<PathSample> finish() &&;

 private:
  // One thread's runs on the path that are too short to be sure of a tick.
  struct ShortRuns {
    uint64_t time = 0;
    uint64_t tick_count = 0;
    std::vector<const Tick*> ticks;
    std::vector<PathSample> stand_ins;  // They are kept only while there are no ticks.
  };

  auto ticks_in(const Leg& leg) const;
  void add_long_run(const Leg& leg);
  void add_short_run(const Leg& leg);
  void add_wait_for_cpu(const Leg& leg);
  void add_sample(const PathSample& sample);

  const std::deque<Tick>& ticks_;
  uint64_t clock_period_;
  absl::flat_hash_map<Pid, ShortRuns> short_runs_;
  std::vector<PathSample> samples_;
  // The samples that the latest short legs were summed into, by index.
  using Likeness = std::tuple<Leg::Kind, const stacks::Stack*, const stacks::Stack*, Pid, Pid,
                              const stacks::Context*>;
  absl::flat_hash_map<std::pair<Likeness, uint64_t>, size_t> sums_;
};

}  // namespace unspool::triggers
