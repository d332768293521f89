#include "triggers/waits/task_sampler.h"

#include <algorithm>

namespace unspool::triggers {
namespace {

constexpr uint64_t kShortestPeriod = 10 * kMillisecond;
// Reading tasks takes at most 1.25% of a CPU, after a first 25 ms. That leaves room for the first
// reading of a process, which walks every stack.
constexpr uint64_t kRestPerWork = 80;
constexpr uint64_t kLongestDebt = kRestPerWork * 25 * kMillisecond;

void append(stacks::Stack& stack, const std::vector<runtimes::CodeFrame>& frames) {
  for (const auto& [code, position, kind] : frames) {
    stack.frames.push_back({.address = position, .kind = kind, .code = code.get()});
    stack.codes.push_back(code);
  }
}

}  // namespace

runtimes::Tasks* TaskSampler::tasks_of(Pid pid) const {
  for (const auto& resident : workspace_.runtimes.in(pid)) {
    if (runtimes::Tasks* tasks = resident->instance->tasks()) return tasks;
    if (const std::string_view why = resident->instance->why_no_tasks(); !why.empty()) {
      workspace_.log.notice("{}", why);
    }
  }
  return nullptr;
}

void TaskSampler::sample_if_due() {
  const uint64_t now = monotonic_ns();
  if (now < due_) return;
  const uint64_t used_before = clock_ns(CLOCK_THREAD_CPUTIME_ID);
  sample_all(now);
  const uint64_t work = clock_ns(CLOCK_THREAD_CPUTIME_ID) - used_before;
  // One costly reading must not stop all others for long.
  paid_at_ = std::min(std::max(paid_at_, now) + (kRestPerWork * work),
                      now + kLongestDebt + (kRestPerWork * std::min(work, last_work_)));
  last_work_ = work;
  const uint64_t rest = paid_at_ - std::min(paid_at_, now + kLongestDebt);
  const uint64_t period = std::max({rest, options_.clock_period, kShortestPeriod});
  // A fixed period would find a loop of that period always at the same place.
  due_ = now + std::uniform_int_distribution(period / 2, period * 3 / 2)(random_);
}

void TaskSampler::sample_all(uint64_t now) {
  for (const Pid pid : workspace_.runtimes.pids()) {
    process::Process* process = workspace_.processes.find(pid);
    if (process == nullptr || process->is_outsider) continue;
    if (runtimes::Tasks* tasks = tasks_of(pid)) {
      sample(*process, *tasks, processes_.try_emplace(pid, Sampled{now}).first->second, now);
    }
  }
  for (auto& [pid, sampled] : processes_) {
    absl::erase_if(sampled.waits, [&](auto& entry) {
      if (entry.second.seen_at == now) return false;
      report(entry.second, true);
      return true;
    });
  }
  absl::erase_if(processes_, [&](const auto& entry) { return entry.second.at != now; });
  pool_.drop_unused();
}

void TaskSampler::sample(process::Process& process, runtimes::Tasks& tasks, Sampled& sampled,
                         uint64_t now) {
  for (runtimes::ParkedTask& task : tasks.list()) {
    const auto known = sampled.waits.find(task.id);
    if (known != sampled.waits.end()) {
      Wait& wait = known->second;
      if (wait.task.turn == task.turn && wait.task.is_ready == task.is_ready) {
        wait.seen_at = now;
        continue;
      }
      report(wait, true);
      sampled.waits.erase(known);
    }
    if (std::optional<runtimes::TaskStack> found = tasks.stack_of(task)) {
      sampled.waits[task.id] = {task, build(process, tasks, *std::move(found), now), sampled.at,
                                sampled.at, now};
    }
  }
  sampled.at = now;
}

stacks::StackPtr TaskSampler::build(process::Process& process, runtimes::Tasks& tasks,
                                    runtimes::TaskStack found, uint64_t now) {
  stacks::RawStack raw{.thread_name = tasks.name(), .ending = found.ending, .time = now};
  stacks::StackCopy copy;
  if (found.registers) {
    copy.registers = *found.registers;
    copy.pieces.push_back({copy.registers.value[abi::SP_REGISTER], std::move(found.bytes)});
    raw.rest = &copy;
  }
  stacks::Stack stack = workspace_.stack_builder.build(process, raw);
  stack.finished_in_kernel = false;
  append(stack, found.frames);
  return tasks.is_idle(stack.frames) ? nullptr : pool_.intern(stack);
}

void TaskSampler::report(Wait& wait, bool has_ended) {
  if (!wait.stack || wait.seen_at == wait.since || !options_.counts(wait.seen_at - wait.since)) {
    return;
  }
  const uint64_t from = std::exchange(wait.reported_until, wait.seen_at);
  report_(*wait.stack,
          {.time = from,
           .tag = static_cast<uint16_t>(wait.task.is_ready ? abi::WAIT_CPU : abi::WAIT_SLEEP),
           .count = has_ended ? 1U : 0U,
           .value = wait.seen_at - from,
           .duration = wait.seen_at - from});
}

void TaskSampler::report_parts() {
  for (auto& [pid, sampled] : processes_) {
    for (auto& [id, wait] : sampled.waits) {
      if (wait.reported_until != wait.seen_at) report(wait, false);
    }
  }
}

void TaskSampler::finish(uint64_t now) {
  const auto is_earlier = [&](const auto& entry) { return entry.second.at < now; };
  if (std::ranges::all_of(processes_, is_earlier)) sample_all(now);
  for (auto& [pid, sampled] : std::exchange(processes_, {})) {
    for (auto& [id, wait] : sampled.waits) report(wait, true);
  }
}

bool TaskSampler::is_idle(const stacks::Stack& stack) const {
  runtimes::Tasks* tasks = tasks_of(stack.pid);
  return tasks != nullptr && tasks->is_idle(stack.frames);
}

const stacks::Stack& TaskSampler::as_task(const stacks::Stack& stack) {
  runtimes::Tasks* tasks = tasks_of(stack.pid);
  const std::optional<runtimes::TaskRoot> root =
      tasks != nullptr ? tasks->root_of(stack.frames) : std::nullopt;
  if (!root) return stack;
  rooted_ = stack;
  rooted_.frames.resize(root->own_frames);
  append(rooted_, root->awaiters);
  return rooted_;
}

}  // namespace unspool::triggers
