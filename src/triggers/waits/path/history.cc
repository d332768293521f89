#include "triggers/waits/path/history.h"

#include <algorithm>
#include <ranges>

namespace unspool::triggers {
namespace {

uint64_t start_of(const PastWait& wait) { return wait.run.start; }

// Returns when the thread began to wait for a CPU, or zero if its waker was not seen.
uint64_t ready_since(const PastWait& wait) {
  return wait.kind == abi::WAIT_CPU && wait.woken == 0 ? wait.since : wait.woken;
}

abi::run_id run_before(const PastWait& wait) {
  return {wait.previous_start, wait.run.task, wait.run.tid};
}

}  // namespace

void History::add_group_exit(Pid pid, uint64_t time, abi::run_id run) {
  group_exits_[pid].push_back({time, run});
}

void History::prepare() {
  if (!std::exchange(has_changed_, false)) return;
  by_thread_.clear();
  if (!std::ranges::is_sorted(waits_, {}, start_of)) std::ranges::sort(waits_, {}, start_of);
}

void History::forget_before(uint64_t time) {
  whole_since_ = std::max(whole_since_, time);
  has_changed_ = true;
  std::erase_if(waits_, [&](const PastWait& wait) { return start_of(wait) < time; });
  absl::erase_if(group_exits_, [&](const auto& entry) { return entry.second.back().time < time; });
}

const PastWait* History::wait_before(abi::run_id run) const {
  for (const PastWait& wait : std::ranges::equal_range(waits_, run.start, {}, start_of)) {
    if (wait.run.task == run.task) return &wait;
  }
  return nullptr;
}

// Returns null unless another thread had begun to end the process by `time`.
const History::GroupExit* History::exit_that_ended(Pid pid, abi::run_id run, uint64_t time) const {
  const auto found = group_exits_.find(pid);
  if (found == group_exits_.end()) return nullptr;
  for (const GroupExit& exit : found->second | std::views::reverse) {
    if (exit.time < time) return exit.run.task != run.task ? &exit : nullptr;
  }
  return nullptr;
}

// Finds the watchdog's fellow thread that was the last to have work by `time`. Of several that had
// it then, the one with the longest run is likeliest to be doing the program's own.
History::Activity History::latest_beside(const PastWait& watch, uint64_t time) {
  if (by_thread_.empty()) {
    for (const PastWait& wait : waits_) by_thread_[wait.pid][wait.run.task].push_back(&wait);
  }
  Activity latest;
  for (const auto& [task, waits] : by_thread_[watch.pid]) {
    const auto next = std::ranges::lower_bound(
        waits, time, {}, [](const PastWait* wait) { return start_of(*wait); });
    if (task == watch.run.task || next == waits.end()) continue;
    const PastWait& wait = **next;
    const bool was_ready = ready_since(wait) != 0 && ready_since(wait) < time;
    const bool was_made_later = !was_ready && wait.kind == abi::WAIT_CPU && wait.woken != 0;
    if (was_made_later) continue;
    const Activity activity = was_ready ? Activity{wait.run, time}
                                        : Activity{run_before(wait), std::min(wait.since, time)};
    if (std::tie(activity.until, latest.run.start) > std::tie(latest.until, activity.run.start)) {
      latest = activity;
    }
  }
  return latest;
}

void History::follow(Pid pid, abi::run_id run, uint64_t since, uint64_t until,
                     absl::FunctionRef<void(const Leg&)> visit) {
  prepare();
  const stacks::Stack* next_stack = nullptr;
  // The waits for locks whose holders the path is now in. Each began after the one before it.
  std::vector<const PastWait*> lock_waits;
  const auto go_to_run_before = [&](const PastWait& wait) {
    run = run_before(wait);
    pid = wait.pid;
    next_stack = wait.stack;
  };
  // Records that contradict one another must not keep us here for ever.
  for (size_t steps = 0; until > since; ++steps) {
    if (until <= whole_since_) return visit({Leg::Kind::forgotten, since, until, run.tid});
    if (!lock_waits.empty() && until <= lock_waits.back()->since) {
      go_to_run_before(*lock_waits.back());
      lock_waits.pop_back();
    }
    const uint64_t back_to_waiter = lock_waits.empty() ? 0 : lock_waits.back()->since;
    const PastWait* wait = wait_before(run);
    if (wait != nullptr) pid = wait->pid;
    const GroupExit* exit = exit_that_ended(pid, run, until);
    const uint64_t floor =
        std::max({since, whole_since_, back_to_waiter, exit != nullptr ? exit->time : 0});
    const auto go_back = [&](Leg::Kind kind, uint64_t to, const PastWait* cause) {
      to = std::max(to, floor);
      if (to < until) visit({kind, to, std::exchange(until, to), run.tid, cause, next_stack});
    };

    go_back(Leg::Kind::running, run.start, nullptr);
    if (until > floor && (wait == nullptr || steps > 3 * waits_.size())) {
      return visit({Leg::Kind::lost, since, until, run.tid});
    }
    Activity watched;
    if (until > floor) {
      // With no waker seen, we can't tell how much of the wait was for a CPU.
      if (ready_since(*wait) != 0) go_back(Leg::Kind::waiting_for_cpu, ready_since(*wait), wait);
      if (wait->waker.task == 0) {
        if (wait->role == WaitRole::watch) watched = latest_beside(*wait, until);
        go_back(Leg::Kind::blocked, std::max(wait->since, watched.until), wait);
      }
    }
    if (until <= floor) {
      if (exit != nullptr) run = exit->run;
    } else if (watched.until > wait->since) {
      run = watched.run;
      next_stack = nullptr;
    } else if (wait->waker.task != 0) {
      if (wait->role == WaitRole::lock && wait->since > back_to_waiter) lock_waits.push_back(wait);
      run = wait->waker;
      next_stack = wait->waker_stack;
      pid = 0;
    } else {
      go_to_run_before(*wait);
    }
  }
}

}  // namespace unspool::triggers
