#include "runtimes/cpython/asyncio.h"

#include <absl/container/flat_hash_set.h>

namespace unspool::runtimes::cpython {
namespace {

using State = Task::State;

constexpr uint64_t kLongestStart = 2 * kSecond;
constexpr uint64_t kSearchPeriod = 100 * kMillisecond;

bool is_parked(const Task& task) {
  return task.state != State::done && task.state != State::running;
}

TaskStack stack_from(const TaskGraph::Chain& chain) {
  if (chain.nodes.front()->task.is_too_deep) return {.ending = unwind::Ending::too_deep};
  return {chain.frames(0), chain.is_too_deep ? unwind::Ending::too_deep : unwind::Ending::complete};
}

}  // namespace

bool Asyncio::is_in_use() {
  if (registry_.is_found()) return true;
  const uint64_t now = monotonic_ns();
  if (now >= next_search_) {
    next_search_ = now + kSearchPeriod;
    Objects objects = snapshot();
    registry_.search(objects);
  }
  return registry_.is_found() || now < first_asked_at_ + kLongestStart;
}

// The registry changes as it is read, so it may seem to lack some tasks. Those that were pending
// the last time, and those that others await, are found without it.
const std::vector<uint64_t>& Asyncio::update_tasks(Objects& objects, TaskGraph& graph) {
  std::vector<uint64_t> candidates = registry_.tasks(objects);
  candidates.insert(candidates.end(), tasks_.begin(), tasks_.end());
  tasks_.clear();
  absl::flat_hash_set<uint64_t> seen;
  for (uint64_t address : candidates) {
    while (seen.insert(address).second && graph.node(address).task.state != State::done) {
      tasks_.push_back(address);
      address = graph.node(address).task.awaited;
    }
  }
  return tasks_;
}

std::vector<ParkedTask> Asyncio::list() {
  Objects objects = snapshot();
  if (!registry_.is_found()) registry_.search(objects);
  if (!registry_.is_found()) return {};
  ++readings_;
  known_.recent_functions.clear();
  TaskGraph graph(objects);
  const std::vector<uint64_t>& tasks = update_tasks(objects, graph);
  absl::flat_hash_set<const TaskGraph::Node*> awaiting;
  for (const uint64_t task : tasks) {
    if (awaiting.contains(&graph.node(task))) continue;
    const TaskGraph::Chain chain = graph.chain_from(task);
    awaiting.insert(chain.nodes.begin() + 1, chain.nodes.end());
  }

  std::vector<ParkedTask> parked;
  direct_awaiters_.clear();
  for (const uint64_t address : tasks) {
    const TaskGraph::Chain chain = graph.chain_from(address);
    const TaskGraph::Node& node = *chain.nodes.front();
    const Task& task = node.task;
    // Whoever made a task has usually yet to await it when it is first ready.
    if (task.state != State::unstarted && !task.frames.empty()) {
      loop_frames_.note_task(task.frames.back().code, chain.frames(1), readings_);
    }
    if (!is_parked(task) || awaiting.contains(&node)) continue;
    parked.push_back({address, chain.hash(), task.state != State::waiting});
    if (node.awaiter != 0 && graph.node(node.awaiter).task.awaited == address) {
      direct_awaiters_[address] = node.awaiter;
    }
  }
  has_too_many_ = objects.memory().is_used_up();
  return parked;
}

// Tasks come and go in microseconds, and their memory is reused at once. So a stack counts only if
// two snapshots in a row agree on the whole chain. It is read from the task's awaiter, so that if
// the task has ended, whatever has taken its place stands for the time.
std::optional<TaskStack> Asyncio::stack_of(ParkedTask& task) {
  constexpr int kMostTries = 4;
  const auto awaiter = direct_awaiters_.find(task.id);
  const uint64_t start = awaiter != direct_awaiters_.end() ? awaiter->second : task.id;
  for (int tries = 0; tries < kMostTries; ++tries) {
    Objects objects = snapshot();
    TaskGraph graph(objects);
    // A task that has not changed is taken as it is, since it may be one of a ring.
    const TaskGraph::Chain chain = graph.chain_from(tries == 0 ? task.id : graph.innermost(start));
    const Task& own = chain.nodes.front()->task;
    const uint64_t earlier = std::exchange(task.turn, chain.hash());
    if (earlier != task.turn) continue;
    if (!is_parked(own)) break;
    task.is_ready = own.state != State::waiting;
    return stack_from(chain);
  }
  return std::nullopt;
}

}  // namespace unspool::runtimes::cpython
