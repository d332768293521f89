#include "triggers/event_plan.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "triggers/memory/memory_trigger.h"
#include "triggers/probes/probe_trigger.h"
#include "triggers/waits/locks/contention.h"
#include "triggers/waits/off_cpu.h"
#include "triggers/waits/path/critical_path.h"
#include "triggers/waits/wait_trigger.h"

namespace unspool::triggers {
namespace {

using profile::Unit;

void check_frequency(uint64_t frequency) {
  const auto limit = try_read_number("/proc/sys/kernel/perf_event_max_sample_rate");
  if (!limit || std::cmp_less_equal(frequency, *limit)) return;
  throw Error(ErrorKind::usage, "{} Hz is above this kernel's limit of {}", frequency, *limit)
      .with_remedy("lower -F, or raise kernel.perf_event_max_sample_rate");
}

profile::EventId add_event(EventPlan& plan, profile::Event event) {
  plan.events.push_back(std::move(event));
  return static_cast<profile::EventId>(plan.events.size() - 1);
}

// All uses of the clock share one counter.
void use_clock(EventPlan& plan, uint64_t period, perf::Counter::Use use) {
  auto clock = std::ranges::find_if(plan.counters, &perf::Counter::is_clock);
  if (clock == plan.counters.end())
    clock = plan.counters.insert(clock, {.name = "cpu", .period = period});
  clock->uses.push_back(std::move(use));
}

// Returns `use`, which from now on takes the clock's samples. The trigger that owns it outlives the
// clock's last sample.
std::unique_ptr<WaitUse> with_clock(EventPlan& plan, uint64_t period,
                                    std::unique_ptr<ClockedWaitUse> use) {
  use_clock(plan, period, {.take = std::bind_front(&ClockedWaitUse::on_tick, use.get())});
  return use;
}

}  // namespace

EventPlan plan_events(const EventOptions& events, const stacks::Options& options, Log& log) {
  if (events.frequency == 0) {
    throw Error(ErrorKind::usage, "the frequency can't be zero");
  }
  if (events.min_block_ns > events.max_block_ns) {
    throw Error(ErrorKind::usage, "--min-block is more than --max-block, so no wait would count");
  }
  check_frequency(events.frequency);
  const uint64_t clock_period = kSecond / events.frequency;
  EventPlan plan;
  OffCpuOptions off_cpu{.clock_period = clock_period,
                        .shortest_ns = events.min_block_ns,
                        .longest_ns = events.max_block_ns,
                        .names_wakers = events.wakers,
                        .shows_tasks = events.tasks};
  std::optional<profile::EventId> path;
  std::vector<std::unique_ptr<WaitUse>> waits;
  MemoryEvents memory;
  std::vector<std::string> probe_names;
  std::vector<profile::EventId> probe_events;
  for (const std::string& name :
       events.names.empty() ? std::vector<std::string>{"cpu"} : events.names) {
    if (std::ranges::count(plan.events, name, &profile::Event::name) > 0) continue;
    std::optional<perf::Counter> counter = perf::find_counter(name == "cpu" ? "cpu-clock" : name);
    if (counter && counter->is_clock()) {
      use_clock(plan, clock_period, {add_event(plan, {name, Unit::samples, clock_period}), true});
    } else if (counter) {
      counter->period = events.period;
      counter->frequency = events.frequency;
      counter->uses = {{add_event(plan, {name, Unit::events})}};
      plan.counters.push_back(std::move(*counter));
    } else if (name == "off-cpu" || name == "wall") {
      off_cpu.events.push_back(add_event(plan, {name, Unit::nanoseconds}));
      if (name == "wall") off_cpu.wall = off_cpu.events.back();
    } else if (name == "contention") {
      waits.push_back(make_contention(add_event(plan, {name, Unit::nanoseconds})));
    } else if (name == "critical-path") {
      path = add_event(plan, {name, Unit::nanoseconds});
    } else if (const auto* kind =
                   std::ranges::find(kMemoryEventKinds, name, &MemoryEventKind::name);
               kind != kMemoryEventKinds.end()) {
      memory.*kind->id = add_event(plan, {name, kind->unit});
    } else if (name.find(':') != std::string::npos) {
      probe_names.push_back(name);
      probe_events.push_back(add_event(plan, {name, Unit::events}));
    } else {
      throw Error(ErrorKind::usage, "there is no event '{}'", name)
          .with_remedy(
              "use cpu, off-cpu, wall, contention, critical-path, alloc, leaks, a perf event such "
              "as cycles, or a probe");
    }
  }
  if (off_cpu.wall) {
    waits.push_back(with_clock(plan, clock_period, make_off_cpu(std::move(off_cpu))));
  } else if (!off_cpu.events.empty()) {
    waits.push_back(make_off_cpu(std::move(off_cpu)));
  } else if (events.wakers) {
    throw Error(ErrorKind::usage, "--wakers applies only to waits")
        .with_remedy("add -e off-cpu or -e wall");
  }
  // This comes last among the clock's uses, because the first is the one that counts its samples.
  if (path) {
    waits.push_back(
        with_clock(plan, clock_period, make_critical_path(*path, options.target, clock_period)));
  }
  if (plan.counters.size() > abi::MAX_COUNTERS) {
    throw Error(ErrorKind::usage, "at most {} perf events can be sampled at once",
                int{abi::MAX_COUNTERS});
  }
  if (memory.counts_allocations() || memory.follows_blocks()) {
    plan.triggers.push_back(make_memory_trigger(memory, events, options, log));
  }
  if (!probe_names.empty()) {
    plan.triggers.push_back(make_probe_counter(probe_names, std::move(probe_events), options, log));
  }
  // The wait trigger goes last because the session appends the clock's trigger right after it. The
  // two halves of `wall`, on and off the CPU, then start and stop together.
  if (!waits.empty()) plan.triggers.push_back(make_wait_trigger(std::move(waits)));
  return plan;
}

}  // namespace unspool::triggers
