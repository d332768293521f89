#include "triggers/waits/path/path_profile.h"

#include <algorithm>
#include <ranges>

#include "base/clock.h"

namespace unspool::triggers {
namespace {

// Legs shorter than the first are summed over each stretch of the second.
constexpr uint64_t kLongLeg = kMillisecond;
constexpr uint64_t kSummingPeriod = 100 * kMillisecond;

}  // namespace

auto PathProfile::ticks_in(const Leg& leg) const {
  return std::ranges::subrange(std::ranges::lower_bound(ticks_, leg.since, {}, &Tick::time),
                               std::ranges::lower_bound(ticks_, leg.until, {}, &Tick::time));
}

void PathProfile::add(const Leg& leg) {
  if (leg.kind == Leg::Kind::running) return add_running(leg);
  if (leg.kind == Leg::Kind::waiting_for_cpu) return add_wait_for_cpu(leg);
  PathSample sample{.kind = leg.kind, .tid = leg.tid};
  if (leg.wait != nullptr) {
    sample.wait_kind = leg.wait->kind;
    sample.stack = leg.wait->stack;
    sample.cause = leg.wait->waker_stack;
    sample.cause_tid = leg.wait->waker.tid;
  }
  sample.since = leg.since;
  sample.until = leg.until;
  sample.value = leg.until - leg.since;
  add_sample(sample);
}

void PathProfile::add_running(const Leg& leg) {
  Running& running = running_[leg.tid];
  running.time += leg.until - leg.since;
  for (const Tick& tick : ticks_in(leg)) {
    if (tick.tid != leg.tid) continue;
    running.ticks.push_back(&tick);
    running.tick_count += tick.count;
    running.stand_ins = {};
  }
  if (!running.ticks.empty()) return;
  running.stand_ins.push_back({.stack = leg.next_stack,
                               .tid = leg.tid,
                               .since = leg.since,
                               .until = leg.until,
                               .value = leg.until - leg.since});
}

// Making the rival faster would have shortened the wait, so its own stacks go on from the waiter's.
void PathProfile::add_wait_for_cpu(const Leg& leg) {
  const PastWait& wait = *leg.wait;
  PathSample sample{leg.kind, abi::WAIT_CPU,  wait.stack, wait.rival,
                    leg.tid,  wait.rival_tid, leg.since};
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
  const Likeness likeness(sample.kind, sample.stack, sample.cause, sample.tid, sample.cause_tid);
  const auto [entry, is_new] =
      sums_.try_emplace({likeness, sample.since / kSummingPeriod}, samples_.size());
  if (is_new) return samples_.push_back(sample);
  PathSample& sum = samples_[entry->second];
  sum.since = std::min(sum.since, sample.since);
  sum.until = std::max(sum.until, sample.until);
  sum.value += sample.value;
}

// Most short runs hold no tick. Sharing all of a thread's time equally among its ticks leaves each
// stack its true share, whereas giving a run's time to the nearest tick would favour long runs.
std::vector<PathSample> PathProfile::finish() && {
  for (auto& [tid, running] : running_) {
    for (const PathSample& stand_in : running.stand_ins) add_sample(stand_in);
    for (const Tick* tick : running.ticks) {
      const uint64_t value = tick->count == running.tick_count
                                 ? running.time
                                 : running.time / running.tick_count * tick->count;
      running.time -= value;
      running.tick_count -= tick->count;
      samples_.push_back({.stack = tick->stack,
                          .tid = tid,
                          .since = tick->time,
                          .until = tick->time,
                          .value = value});
    }
  }
  return std::move(samples_);
}

}  // namespace unspool::triggers
