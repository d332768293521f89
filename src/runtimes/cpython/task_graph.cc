#include "runtimes/cpython/task_graph.h"

#include <algorithm>

namespace unspool::runtimes::cpython {
namespace {

constexpr size_t kMostNested = 64;

}  // namespace

uint64_t TaskGraph::Chain::hash() const {
  uint64_t hash = 0;
  for (const Node* node : nodes) hash = absl::HashOf(hash, node->hash);
  return hash;
}

std::vector<CodeFrame> TaskGraph::Chain::frames(size_t first) const {
  std::vector<CodeFrame> frames;
  for (const Node* node : std::span(nodes).subspan(first)) {
    frames.insert(frames.end(), node->task.frames.begin(), node->task.frames.end());
  }
  return frames;
}

const TaskGraph::Node& TaskGraph::node(uint64_t task) {
  const auto [entry, is_new] = nodes_.try_emplace(task);
  Node& found = entry->second;
  if (!is_new) return found;
  found.task = read_task(objects_, task);
  found.hash = found.task.hash();
  if (found.task.state != Task::State::done) found.awaiter = awaiter_of(objects_, task);
  return found;
}

// Tasks may await one another in a ring.
TaskGraph::Chain TaskGraph::chain_from(uint64_t task) {
  Chain chain;
  size_t frames = 0;
  while (task != 0 && !chain.is_too_deep) {
    const Node& next = node(task);
    if (std::ranges::count(chain.nodes, &next) != 0) break;
    frames += next.task.frames.size();
    // A task that is too deep lacks its innermost frames, so it can't go on from the one before.
    chain.is_too_deep =
        !chain.nodes.empty() && (next.task.is_too_deep || frames > abi::MAX_USER_FRAMES ||
                                 chain.nodes.size() == kMostNested);
    if (!chain.is_too_deep) chain.nodes.push_back(&next);
    task = next.awaiter;
  }
  return chain;
}

uint64_t TaskGraph::innermost(uint64_t task) {
  for (size_t depth = 0; depth < kMostNested; ++depth) {
    const Task& outer = node(task).task;
    if (outer.state != Task::State::waiting || objects_.type_of(outer.awaited) != Type::task) break;
    task = outer.awaited;
  }
  return task;
}

}  // namespace unspool::runtimes::cpython
