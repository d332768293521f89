#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ui/top/snapshot.h"

namespace unspool::ui {

// The snapshot, and the user's place in it: what the views share. The place survives refreshes.
class Focus {
 public:
  const Snapshot& snapshot() const { return *snapshot_; }
  const profile::CallTree& tree() const { return snapshot_->tree; }
  // The last snapshot is let go before the next is made, since each may be large.
  void show(const std::function<std::unique_ptr<const Snapshot>()>& make);

  // The cursor is always at the zoomed node, above it or beneath it.
  profile::NodeId cursor() const { return cursor_; }
  profile::NodeId zoom() const { return zoom_; }
  void move_to(profile::NodeId node);
  void zoom_to(profile::NodeId node);
  bool is_within(profile::NodeId node, profile::NodeId ancestor) const;

  const std::string& search() const { return search_; }
  void set_search(std::string text);
  // Searches for that function alone, and not its namesakes.
  void search_for(const profile::ShownFunction& frame);
  bool matches(profile::FrameId frame) const { return frame < matches_.size() && matches_[frame]; }
  // Of the stacks that hold a match.
  int64_t matched_weight() const { return matched_weight_; }
  // Moves to the next or previous of the outermost matches, heaviest first.
  void step_to_match(int step);

 private:
  void find_matches();

  std::unique_ptr<const Snapshot> snapshot_;
  profile::NodeId cursor_ = profile::CallTree::kRoot;
  profile::NodeId zoom_ = profile::CallTree::kRoot;
  std::string search_;
  std::vector<bool> matches_;  // By frame; empty without a search.
  std::vector<profile::NodeId> matched_nodes_;
  int64_t matched_weight_ = 0;
};

}  // namespace unspool::ui
