#include "profile/call_tree.h"

#include <algorithm>
#include <numeric>

namespace unspool::profile {

CallTree::CallTree(const Profile& profile, const FrameTable& frames, const Options& options)
    : CallTree(profile, frames, weigh_stacks(profile, frames, options.event), options.inverted,
               options.baseline ? weigh_stacks(profile, frames, *options.baseline)
                                : std::vector<WeightedStack>()) {}

CallTree::CallTree(const Profile& profile, const FrameTable& frames,
                   std::span<const WeightedStack> stacks, bool inverted,
                   std::span<const WeightedStack> baseline) {
  absl::flat_hash_map<std::pair<NodeId, FrameId>, NodeId> ids;
  std::vector<FrameId> path;
  const auto innermost_node = [&](const WeightedStack& stack) -> Node& {
    frames.expand(stack.process, profile.stacks[stack.stack], path);
    if (inverted) std::ranges::reverse(path);
    NodeId id = kRoot;
    for (const FrameId frame : path) {
      const auto [entry, added] = ids.try_emplace({id, frame}, nodes_.size());
      if (added) nodes_.push_back({.frame = frame, .parent = id, .depth = nodes_[id].depth + 1});
      id = entry->second;
    }
    return nodes_[id];
  };
  for (const WeightedStack& stack : stacks) {
    Node& node = innermost_node(stack);
    node.self += stack.value;
    node.total += stack.value;
  }
  for (const WeightedStack& stack : baseline) innermost_node(stack).baseline += stack.value;
  for (size_t id = nodes_.size() - 1; id > kRoot; --id) {
    nodes_[nodes_[id].parent].total += nodes_[id].total;
    nodes_[nodes_[id].parent].baseline += nodes_[id].baseline;
  }
  link_children(frames);
}

void CallTree::link_children(const FrameTable& frames) {
  starts_.assign(nodes_.size() + 1, 0);
  for (NodeId id = 1; id < nodes_.size(); ++id) ++starts_[nodes_[id].parent];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  children_.resize(nodes_.size() - 1);
  for (NodeId id = 1; id < nodes_.size(); ++id) children_[--starts_[nodes_[id].parent]] = id;

  const auto heavier = [&](NodeId left, NodeId right) {
    const Node& a = nodes_[left];
    const Node& b = nodes_[right];
    return std::tie(b.total, frames[a.frame].name, left) <
           std::tie(a.total, frames[b.frame].name, right);
  };
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    std::sort(children_.begin() + starts_[id], children_.begin() + starts_[id + 1], heavier);
  }
}

}  // namespace unspool::profile
