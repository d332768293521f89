#pragma once

#include <absl/container/node_hash_map.h>

#include <vector>

#include "runtimes/cpython/task.h"

namespace unspool::runtimes::cpython {

// Says which tasks await which in one snapshot. It reads each task once, when it is first needed.
class TaskGraph {
 public:
  struct Node {
    Task task;
    uint64_t hash = 0;
    uint64_t awaiter = 0;
  };

  // A task, and then those that await it, outwards.
  struct Chain {
    std::vector<const Node*> nodes;
    bool is_too_deep = false;

    uint64_t hash() const;
    // Returns the frames of the tasks from the one at `first` on, innermost first.
    std::vector<CodeFrame> frames(size_t first) const;
  };

  explicit TaskGraph(Objects& objects) : objects_(objects) {}

  // The result lives as long as the graph.
  const Node& node(uint64_t task);
  Chain chain_from(uint64_t task);
  // Follows the tasks that `task` awaits directly, and returns the last.
  uint64_t innermost(uint64_t task);

 private:
  Objects& objects_;
  absl::node_hash_map<uint64_t, Node> nodes_;
};

}  // namespace unspool::runtimes::cpython
