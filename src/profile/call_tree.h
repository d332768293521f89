#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "profile/frames.h"

namespace unspool::profile {

using NodeId = uint32_t;

// One event's stacks, merged from the root. Stacks can be very deep, so don't recurse over it.
class CallTree {
 public:
  static constexpr NodeId kRoot = 0;

  struct Node {
    FrameId frame = kNoFrame;  // As it stays for the root.
    NodeId parent = kRoot;     // Always less than the node's own id, but for the root.
    uint32_t depth = 0;
    int64_t total = 0;
    int64_t self = 0;
    int64_t baseline = 0;  // The total of Options::baseline.
  };

  struct Options {
    EventId event = 0;
    std::optional<EventId> baseline;  // A second event, to compare with.
    bool inverted = false;            // Merge from the innermost frame instead.
  };

  CallTree(const Profile& profile, const FrameTable& frames, const Options& options);
  CallTree(const Profile& profile, const FrameTable& frames, std::span<const WeightedStack> stacks,
           bool inverted, std::span<const WeightedStack> baseline = {});
  CallTree() = default;  // The root alone.

  const Node& operator[](NodeId id) const { return nodes_[id]; }
  size_t size() const { return nodes_.size(); }

  // Heaviest first, then by name.
  std::span<const NodeId> children(NodeId id) const {
    return std::span(children_).subspan(starts_[id], starts_[id + 1] - starts_[id]);
  }

  // Depth first. If `enter(id)` is true, the node's children are visited, and then `leave(id)`.
  template <class Enter, class Leave>
  void walk(const Enter& enter, const Leave& leave) const {
    std::vector<std::pair<NodeId, size_t>> open;
    if (enter(kRoot)) open.emplace_back(kRoot, 0);
    while (!open.empty()) {
      const auto [id, next] = open.back();
      if (next == children(id).size()) {
        leave(id);
        open.pop_back();
      } else {
        ++open.back().second;
        if (enter(children(id)[next])) open.emplace_back(children(id)[next], 0);
      }
    }
  }
  template <class Enter>
  void walk(const Enter& enter) const {
    walk(enter, [](NodeId) {});
  }

 private:
  void link_children(const FrameTable& frames);

  std::vector<Node> nodes_{Node{}};
  std::vector<NodeId> children_;
  std::vector<uint32_t> starts_{0, 0};
};

}  // namespace unspool::profile
