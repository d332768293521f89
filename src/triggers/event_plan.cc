#include "triggers/event_plan.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "profile/calls.h"
#include "triggers/alarm_trigger.h"
#include "triggers/memory/memory_trigger.h"
#include "triggers/probes/profile_probes.h"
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

// Sorts the events by the trigger that gives them, and then makes those triggers. It lives for one
// call of plan_events, on the caller's thread.
class Planner {
 public:
  Planner(const EventOptions& events, const stacks::Options& options, Log& log)
      : events_(events),
        options_(options),
        log_(log),
        clock_period_(kSecond / events.frequency),
        off_cpu_{.clock_period = clock_period_,
                 .shortest_ns = events.min_block_ns,
                 .longest_ns = events.max_block_ns,
                 .names_wakers = events.wakers,
                 .shows_tasks = events.tasks},
        probes_{.during = events.during} {}

  void add_event_named(const std::string& name) {
    if (std::ranges::count(plan_.events, name, &profile::Event::name) > 0) return;
    std::optional<perf::Counter> counter = perf::find_counter(name == "cpu" ? "cpu-clock" : name);
    if (counter && counter->is_clock()) {
      use_clock({add_event({name, Unit::samples, clock_period_}), true});
    } else if (counter) {
      counter->period = events_.period;
      counter->frequency = events_.frequency;
      counter->uses = {{add_event({name, Unit::events})}};
      plan_.counters.push_back(std::move(*counter));
    } else if (name == "off-cpu" || name == "wall") {
      off_cpu_.events.push_back(add_event({name, Unit::nanoseconds}));
      if (name == "wall") off_cpu_.walls.push_back(off_cpu_.events.back());
    } else if (name == "contention") {
      waits_.push_back(make_contention(add_event({name, Unit::nanoseconds})));
    } else if (name == "critical-path") {
      path_ = add_event({name, Unit::nanoseconds});
    } else if (const auto* kind =
                   std::ranges::find(kMemoryEventKinds, name, &MemoryEventKind::name);
               kind != kMemoryEventKinds.end()) {
      memory_.*kind->id = add_event({name, kind->unit});
    } else if (name.find(':') != std::string::npos) {
      probes_.counted.push_back(name);
      probe_events_.push_back(add_event({name, Unit::events}));
    } else {
      throw Error(ErrorKind::usage, "there is no event '{}'", name)
          .with_remedy(
              "use cpu, off-cpu, wall, contention, critical-path, alloc, leaks, a perf event such "
              "as cycles, or a probe");
    }
  }

  void add_condition(const std::string& text) {
    if (!alarms_.add(text)) probes_.alarms.push_back(text);
  }

  EventPlan finish() && {
    if (memory_.counts_allocations() || memory_.follows_blocks()) {
      memory_.needs_contexts = !events_.during.empty() || events_.alloc_interval != 0;
      plan_.triggers.push_back(make_memory_trigger(memory_, events_, options_, log_));
    }
    if (!probes_.empty()) add_probes();
    if (!alarms_.empty()) {
      const profile::EventId crash = alarms_.crash ? add_event({"crash", Unit::events}) : 0;
      plan_.triggers.push_back(make_alarm_trigger(std::move(alarms_), crash));
    }
    // The wait trigger goes last because the session appends the clock's trigger right after it.
    // The two halves of `wall`, on and off the CPU, then start and stop together.
    add_waits();
    if (plan_.counters.size() > abi::MAX_COUNTERS) {
      throw Error(ErrorKind::usage, "at most {} perf events can be sampled at once",
                  int{abi::MAX_COUNTERS});
    }
    return std::move(plan_);
  }

 private:
  profile::EventId add_event(profile::Event event) {
    plan_.events.push_back(std::move(event));
    return static_cast<profile::EventId>(plan_.events.size() - 1);
  }

  // All uses of the clock share one counter.
  void use_clock(perf::Counter::Use use) {
    auto clock = std::ranges::find_if(plan_.counters, &perf::Counter::is_clock);
    if (clock == plan_.counters.end())
      clock = plan_.counters.insert(clock, {.name = "cpu", .period = clock_period_});
    clock->uses.push_back(std::move(use));
  }

  // The trigger that owns `use` outlives the clock's last sample.
  void add_clocked_wait(std::unique_ptr<ClockedWaitUse> use) {
    use_clock({.take = std::bind_front(&ClockedWaitUse::on_tick, use.get())});
    waits_.push_back(std::move(use));
  }

  void add_probes() {
    const std::shared_ptr<const probes::WatchList> found = find_probes(probes_, options_, log_);
    bool has_other_calls = false;
    for (const probes::Watch& watch : found->watches()) {
      if (watch.purpose != probes::Purpose::during) continue;
      has_other_calls |= watch.plan.decides_on_return;
      follows_goroutines_ |= watch.site.in_goroutine;
    }
    std::vector<std::optional<profile::EventId>> twins(has_other_calls ? plan_.events.size() : 0);
    for (profile::EventId id = 0; id < twins.size(); ++id) {
      const profile::Event& event = plan_.events[id];
      if (!event.is_snapshot()) twins[id] = add_event(profile::in_other_calls(event));
    }
    plan_.triggers.push_back(make_profile_probes(found, probe_events_, std::move(twins)));
  }

  void add_waits() {
    // The kernel sees only threads wake one another, and a thread runs many goroutines by turns.
    if (path_ && follows_goroutines_) {
      log_.notice(
          "a goroutine's critical path ends at its own waits, and does not go on into others");
      off_cpu_.events.push_back(*path_);
      off_cpu_.walls.push_back(*std::exchange(path_, std::nullopt));
    }
    if (!off_cpu_.walls.empty()) {
      add_clocked_wait(make_off_cpu(std::move(off_cpu_)));
    } else if (!off_cpu_.events.empty()) {
      waits_.push_back(make_off_cpu(std::move(off_cpu_)));
    } else if (events_.wakers) {
      throw Error(ErrorKind::usage, "--wakers applies only to waits")
          .with_remedy("add -e off-cpu or -e wall");
    }
    // This comes last among the clock's uses, because the first is the one that counts its samples.
    if (path_) {
      add_clocked_wait(
          make_critical_path(*path_, options_.target, clock_period_, !events_.during.empty()));
    }
    if (!waits_.empty()) plan_.triggers.push_back(make_wait_trigger(std::move(waits_)));
  }

  const EventOptions& events_;
  const stacks::Options& options_;
  Log& log_;
  uint64_t clock_period_;
  EventPlan plan_;
  OffCpuOptions off_cpu_;
  std::optional<profile::EventId> path_;
  std::vector<std::unique_ptr<WaitUse>> waits_;
  MemoryEvents memory_;
  ProfileProbes probes_;
  std::vector<profile::EventId> probe_events_;
  bool follows_goroutines_ = false;
  AlarmConditions alarms_;
};

}  // namespace

EventPlan plan_events(const EventOptions& events, const HistoryOptions& history,
                      const stacks::Options& options, Log& log) {
  if (events.frequency == 0) {
    throw Error(ErrorKind::usage, "the frequency can't be zero");
  }
  if (events.min_block_ns > events.max_block_ns) {
    throw Error(ErrorKind::usage, "--min-block is more than --max-block, so no wait would count");
  }
  if (!history.when.empty() && history.keep_ns == 0) {
    throw Error(ErrorKind::usage, "--when writes the history that --keep holds")
        .with_remedy("add --keep 10s");
  }
  if (history.keep_ns != 0 && events.during.empty() &&
      std::ranges::count(events.names, "critical-path") > 0) {
    throw Error(ErrorKind::usage,
                "a program's critical path is known only at its end, so --keep can't hold it")
        .with_remedy("add --during for the path of each call, or use -e wall");
  }
  check_frequency(events.frequency);
  Planner planner(events, options, log);
  if (events.names.empty()) planner.add_event_named("cpu");
  for (const std::string& name : events.names) planner.add_event_named(name);
  for (const std::string& text : history.when) planner.add_condition(text);
  return std::move(planner).finish();
}

}  // namespace unspool::triggers
