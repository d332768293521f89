#include "triggers/waits/path/path_profile.h"

#include <algorithm>
#include <ranges>

#include "base/clock.h"

namespace unspool::triggers {
namespace {

// Legs shorter than the first are summed over each stretch of the second.
constexpr uint64_t kLongLeg = kMillisecond;
constexpr uint64_t kSummingPeriod = 100 * kMillisecond;
// A run of this many periods of the clock holds a tick wherever it starts.
constexpr uint64_t kPeriodsOfLongRun = 2;

// Without a tick, the best guess at a run's stack is the one that it ended with.
PathSample stand_in_for(const Leg& leg) {
  return {.stack = leg.next_stack,
          .tid = leg.tid,
          .since = leg.since,
          .until = leg.until,
          .value = leg.until - leg.since};
}

}  // namespace

auto PathProfile::ticks_in(const Leg& leg) const {
  return std::ranges::subrange(std::ranges::lower_bound(ticks_, leg.since, {}, &Tick::time),
                               std::ranges::lower_bound(ticks_, leg.until, {}, &Tick::time));
}

void PathProfile::add(const Leg& leg) {
  if (leg.kind == Leg::Kind::running) {
    const bool is_long = leg.until - leg.since >= kPeriodsOfLongRun * clock_period_;
    return is_long ? add_long_run(leg) : add_short_run(leg);
  }
  if (leg.kind == Leg::Kind::waiting_for_cpu) return add_wait_for_cpu(leg);
  PathSample sample{.kind = leg.kind, .tid = leg.tid};
  if (leg.wait != nullptr) {
    sample.wait_kind = leg.wait->kind;
    sample.stack = leg.wait->stack;
    sample.cause = leg.wait->waker_stack;
    sample.cause_tid = leg.wait->waker.tid;
    sample.context = leg.wait->context.get();
  }
  sample.since = leg.since;
  sample.until = leg.until;
  sample.value = leg.until - leg.since;
  add_sample(sample);
}

// Each tick gets the time since the one before it. A stretch in which the clock was silent, as it
// is during parts of exec and exit, then goes to a neighbour and inflates no other stack.
void PathProfile::add_long_run(const Leg& leg) {
  uint64_t given_until = leg.since;
  for (const Tick& tick : ticks_in(leg)) {
    if (tick.tid != leg.tid || tick.time == given_until) continue;
    samples_.push_back({.stack = tick.stack,
                        .tid = leg.tid,
                        .since = tick.time,
                        .until = tick.time,
                        .value = tick.time - given_until,
                        .context = tick.context.get()});
    given_until = tick.time;
  }
  if (given_until == leg.since) return add_sample(stand_in_for(leg));
  samples_.back().value += leg.until - given_until;
}

void PathProfile::add_short_run(const Leg& leg) {
  ShortRuns& runs = short_runs_[leg.tid];
  runs.time += leg.until - leg.since;
  for (const Tick& tick : ticks_in(leg)) {
    if (tick.tid != leg.tid) continue;
    runs.ticks.push_back(&tick);
    runs.tick_count += tick.count;
    runs.stand_ins = {};
  }
  if (runs.ticks.empty()) runs.stand_ins.push_back(stand_in_for(leg));
}

// Making the rival faster would have shortened the wait, so its own stacks go on from the waiter's.
void PathProfile::add_wait_for_cpu(const Leg& leg) {
  const PastWait& wait = *leg.wait;
  PathSample sample{leg.kind, abi::WAIT_CPU,  wait.stack, wait.rival,
                    leg.tid,  wait.rival_tid, leg.since};
  sample.context = wait.context.get();
  for (const Tick& tick : ticks_in(leg)) {
    if (wait.rival == nullptr || tick.tid != wait.rival_tid) continue;
    sample.cause = tick.stack;
    sample.until = tick.time;
    sample.value = sample.until - sample.since;
    add_sample(sample);
    sample.since = tick.time;
  }
  sample.until = leg.until;
  sample.value = sample.until - sample.since;
  add_sample(sample);
}

void PathProfile::add_sample(const PathSample& sample) {
  if (sample.value == 0) return;
  if (sample.value >= kLongLeg) return samples_.push_back(sample);
  const Likeness likeness(sample.kind, sample.stack, sample.cause, sample.tid, sample.cause_tid,
                          sample.context);
  const auto [entry, is_new] =
      sums_.try_emplace({likeness, sample.since / kSummingPeriod}, samples_.size());
  if (is_new) return samples_.push_back(sample);
  PathSample& sum = samples_[entry->second];
  sum.since = std::min(sum.since, sample.since);
  sum.until = std::max(sum.until, sample.until);
  sum.value += sample.value;
}

// Most short runs hold no tick. Sharing the time of a thread's short runs equally among their ticks
// leaves each stack its true share, which giving a run's time to the nearest tick would not.
std::vector<PathSample> PathProfile::finish() && {
  for (auto& [tid, runs] : short_runs_) {
    for (const PathSample& stand_in : runs.stand_ins) add_sample(stand_in);
    for (const Tick* tick : runs.ticks) {
      const uint64_t value =
          tick->count == runs.tick_count ? runs.time : runs.time / runs.tick_count * tick->count;
      runs.time -= value;
      runs.tick_count -= tick->count;
      samples_.push_back({.stack = tick->stack,
                          .tid = tid,
                          .since = tick->time,
                          .until = tick->time,
                          .value = value,
                          .context = tick->context.get()});
    }
  }
  return std::move(samples_);
}

}  // namespace unspool::triggers
