#include "triggers/waits/task_sampler.h"

#include <algorithm>
#include <numeric>

#include "triggers/probes/open_calls.h"

namespace unspool::triggers {
namespace {

constexpr uint64_t kShortestPeriod = 10 * kMillisecond;
// Reading tasks takes at most 1% of a CPU, after a first 25 ms. That leaves room for the first
// reading of a process, which walks every stack.

// The rings are not drained meanwhile. Stacks that are left over wait for the next reading.
constexpr uint64_t kLongestReading = 200 * kMillisecond;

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
  has_put_off_ = now < due_;
  if (has_put_off_) return;
  const uint64_t used_before = clock_ns(CLOCK_THREAD_CPUTIME_ID);
  sample_all(now);
  const uint64_t work = clock_ns(CLOCK_THREAD_CPUTIME_ID) - used_before;
  share_.charge(now, work);
  // One costly reading must not stop all others for long.
  share_.forgive_beyond(now, std::min(work, last_work_));
  last_work_ = work;
  const uint64_t rest = std::max(share_.due(), now) - now;
  const uint64_t period = std::max({rest, options_.clock_period, kShortestPeriod});
  // A fixed period would find a loop of that period always at the same place.
  due_ = now + std::uniform_int_distribution(period / 2, period * 3 / 2)(random_);
}

// The last reading of a process that has exited stands for the time after it too. Readings may be
// a second apart, which would otherwise be lost to a short run. `end` is a guess at when it exited.
void TaskSampler::end_exited(absl::FunctionRef<uint64_t(uint64_t last_read)> end) {
  absl::erase_if(processes_, [&](auto& entry) {
    auto& [pid, sampled] = entry;
    if (sampled.waits.empty() || workspace_.system.is_running(pid)) return false;
    for (auto& [id, wait] : sampled.waits) {
      wait.seen_at = end(sampled.at);
      add_to_sums(wait, true);
    }
    return true;
  });
}

void TaskSampler::sample_all(uint64_t now) {
  end_exited([&](uint64_t last_read) { return std::midpoint(last_read, now); });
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
      add_to_sums(entry.second, true);
      return true;
    });
  }
  absl::erase_if(processes_, [&](const auto& entry) { return entry.second.at != now; });
  report_sums();
  pool_.drop_unused();
  contexts_.clear();
}

void TaskSampler::sample(process::Process& process, runtimes::Tasks& tasks, Sampled& sampled,
                         uint64_t now) {
  const uint64_t since = std::exchange(sampled.at, now);
  const uint64_t deadline = monotonic_ns() + kLongestReading;
  const std::string_view name = tasks.name();
  const stacks::StackPtr unread =
      pool_.intern(build(process, name, {.ending = unwind::Ending::task_not_read}, now));
  for (const runtimes::ParkedTask& listed : tasks.list()) {
    Wait& wait = sampled.waits[listed.id];
    if (wait.seen_at == 0 || wait.task != listed) {
      add_to_sums(wait, true);
      wait = {listed, unread, since, since};
    }
    wait.seen_at = now;
    if (wait.stack != unread || monotonic_ns() > deadline) continue;

    std::optional<runtimes::TaskStack> found = tasks.stack_of(wait.task);
    if (!found) {
      sampled.waits.erase(listed.id);
      continue;
    }
    const stacks::Stack stack = build(process, name, *std::move(found), now);
    // A walk may find that the process has become another program, which ends `tasks`.
    if (tasks_of(process.pid) != &tasks) return;
    wait.stack = tasks.is_idle(stack.frames) ? nullptr : pool_.intern(stack);
    if (wait.stack) wait.context = context_of(process.pid, listed.id);
  }
}

stacks::ContextPtr TaskSampler::context_of(Pid pid, uint64_t task) {
  const uint64_t call = workspace_.recorder.calls().is_on() ? followed_call_of(bpf_, pid, task) : 0;
  const stacks::ContextPtr read = workspace_.contexts.of_task(pid, task, call);
  return read ? contexts_.try_emplace({read->labels, read->call.get()}, read).first->second
              : nullptr;
}

stacks::Stack TaskSampler::build(process::Process& process, std::string_view name,
                                 runtimes::TaskStack found, uint64_t now) {
  stacks::RawStack raw{.thread_name = name, .ending = found.ending, .time = now};
  stacks::StackCopy copy;
  if (found.registers) {
    copy.registers = *found.registers;
    copy.pieces.push_back({copy.registers.value[abi::SP_REGISTER], std::move(found.bytes)});
    raw.rest = &copy;
  }
  stacks::Stack stack = workspace_.stack_builder.build(process, raw);
  stack.finished_in_kernel = false;
  append(stack, found.frames);
  return stack;
}

void TaskSampler::add_to_sums(Wait& wait, bool has_ended) {
  if (!wait.stack || wait.seen_at == wait.since || !options_.counts(wait.seen_at - wait.since)) {
    return;
  }
  const uint64_t from = std::exchange(wait.reported_until, wait.seen_at);
  const auto kind = static_cast<uint16_t>(wait.task.is_ready ? abi::WAIT_CPU : abi::WAIT_SLEEP);
  const stacks::Occurrence none{.time = from,
                                .tag = kind,
                                .count = 0,
                                .duration = wait.seen_at - from,
                                .context = wait.context};
  stacks::Occurrence& sum =
      sums_.try_emplace({wait.stack, wait.context, kind, from, wait.seen_at}, none).first->second;
  sum.count += has_ended ? 1 : 0;
  sum.value += sum.duration;
}

void TaskSampler::report_sums() {
  for (const auto& [key, sum] : std::exchange(sums_, {})) report_(*std::get<0>(key), sum);
}

void TaskSampler::report_parts() {
  for (auto& [pid, sampled] : processes_) {
    for (auto& [id, wait] : sampled.waits) {
      if (wait.reported_until != wait.seen_at) add_to_sums(wait, false);
    }
  }
  report_sums();
}

void TaskSampler::finish(uint64_t now) {
  const auto is_earlier = [&](const auto& entry) { return entry.second.at < now; };
  // A recording ends as soon as its command has exited.
  end_exited([&](uint64_t last_read) { return std::max(last_read, now); });
  if (std::ranges::all_of(processes_, is_earlier)) sample_all(now);
  for (auto& [pid, sampled] : std::exchange(processes_, {})) {
    for (auto& [id, wait] : sampled.waits) add_to_sums(wait, true);
  }
  report_sums();
}

bool TaskSampler::is_idle(const stacks::Stack& stack) const {
  runtimes::Tasks* tasks = tasks_of(stack.pid);
  return tasks != nullptr && tasks->is_idle(stack.frames);
}

std::optional<stacks::Stack> TaskSampler::as_task(const stacks::Stack& stack) const {
  runtimes::Tasks* tasks = tasks_of(stack.pid);
  const std::optional<runtimes::TaskRoot> root =
      tasks != nullptr ? tasks->root_of(stack.frames) : std::nullopt;
  if (!root) return std::nullopt;
  stacks::Stack rooted = stack;
  rooted.frames.resize(root->own_frames);
  append(rooted, root->awaiters);
  return rooted;
}

}  // namespace unspool::triggers
