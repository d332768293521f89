#include "ui/top/focus.h"

#include <algorithm>

#include "profile/pattern.h"

namespace unspool::ui {

using namespace profile;

namespace {

std::vector<bool> matching_frames(const FrameTable& frames, const Pattern& pattern) {
  std::vector<bool> matches;
  matches.reserve(frames.size());
  for (FrameId id = 0; id < frames.size(); ++id) {
    const ShownFunction& frame = frames[id];
    matches.push_back(pattern.matches(frame.name) || pattern.matches(frame.with_file(frame.name)));
  }
  return matches;
}

}  // namespace

void Focus::show(const std::function<std::unique_ptr<const Snapshot>()>& make) {
  const NodeKey cursor = snapshot_ ? snapshot_->keys[cursor_] : 0;
  const NodeKey zoom = snapshot_ ? snapshot_->keys[zoom_] : 0;
  snapshot_.reset();
  snapshot_ = make();
  cursor_ = snapshot_->find(cursor);
  zoom_ = snapshot_->find(zoom);
  if (cursor_ == CallTree::kRoot) cursor_ = zoom_;
  find_matches();
}

bool Focus::is_within(NodeId node, NodeId ancestor) const {
  while (node > ancestor) node = tree()[node].parent;
  return node == ancestor;
}

void Focus::move_to(NodeId node) {
  cursor_ = node;
  if (!is_within(node, zoom_) && !is_within(zoom_, node)) zoom_ = CallTree::kRoot;
}

void Focus::zoom_to(NodeId node) {
  zoom_ = node;
  if (!is_within(cursor_, node)) cursor_ = node;
}

void Focus::set_search(std::string text) {
  search_ = std::move(text);
  find_matches();
}

void Focus::search_for(const ShownFunction& frame) {
  set_search(Pattern::exactly(frame.with_file(frame.name)));
}

void Focus::find_matches() {
  matches_.clear();
  matched_nodes_.clear();
  matched_weight_ = 0;
  if (search_.empty()) return;
  // Names hold brackets and plus signs, so a text that is part of one as shown means just that.
  matches_ = matching_frames(snapshot_->frames, Pattern::literal(search_));
  if (std::ranges::count(matches_, true) == 0) {
    matches_ = matching_frames(snapshot_->frames, Pattern::as_typed(search_));
  }
  tree().walk([&](NodeId id) {
    if (!matches(tree()[id].frame)) return true;
    matched_nodes_.push_back(id);
    matched_weight_ += tree()[id].total;
    return false;
  });
  std::ranges::stable_sort(matched_nodes_, std::greater(),
                           [&](NodeId id) { return tree()[id].total; });
}

void Focus::step_to_match(int step) {
  const ptrdiff_t count = std::ssize(matched_nodes_);
  if (count == 0) return;
  const ptrdiff_t at = std::ranges::find(matched_nodes_, cursor_) - matched_nodes_.begin();
  move_to(matched_nodes_[at == count && step > 0 ? 0 : (at + count + step) % count]);
}

}  // namespace unspool::ui
