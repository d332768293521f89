#pragma once

#include <linux/perf_event.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "stacks/recorder.h"
#include "unspool/profile.h"

namespace unspool::perf {

// The CPU clock or another perf event, and how often it is to be sampled. It is a plain value,
// which the caller's thread fills in and the collection thread only reads.
struct Counter {
  // An event of the profile that receives the counter's samples. The CPU clock may serve both `cpu`
  // and `wall`.
  struct Use {
    profile::EventId event = 0;
    bool counts_samples = false;  // If false, the event adds up the counter's own units.
    // If this is set, it is given the samples, and records them in its own way. `is_counted` says
    // that an earlier use has counted them as taken.
    std::function<void(const stacks::Stack&, const stacks::Occurrence&, bool is_counted)> take;
  };

  std::string name;
  uint32_t type = PERF_TYPE_SOFTWARE;
  uint64_t config = PERF_COUNT_SW_CPU_CLOCK;
  uint64_t period = 0;  // If zero, the kernel adjusts the period to give `frequency`.
  uint64_t frequency = 0;
  std::vector<Use> uses;

  bool is_clock() const { return type == PERF_TYPE_SOFTWARE && config <= PERF_COUNT_SW_TASK_CLOCK; }
  bool is_hardware() const { return type != PERF_TYPE_SOFTWARE; }
  perf_event_attr attributes(bool include_idle) const;
};

// Finds a counter by the name that perf gives it, or by "r" and a raw code in hex. Only `name`,
// `type` and `config` are filled in.
std::optional<Counter> find_counter(const std::string& name);

std::vector<std::string> counter_names();

// Records a sample under each of the counter's uses. The sample stands for `occurrence.count`
// ticks, which are `occurrence.value` events in all.
void record_counter_sample(const Counter& counter, const stacks::Stack& stack,
                           stacks::Occurrence occurrence, stacks::Recorder& recorder);

}  // namespace unspool::perf
