#include "ui/top/pane.h"

#include <fmt/core.h>

#include <algorithm>

namespace unspool::ui {

std::string describe_node(const Snapshot& snapshot, profile::NodeId node) {
  const profile::ShownFunction& frame = snapshot.frame_of(node);
  const auto amount = [&](int64_t weight) {
    return fmt::format("{} ({})", snapshot.share(weight), snapshot.value(weight));
  };
  std::string text = "total " + amount(snapshot.tree[node].total);
  if (!snapshot.query.inverted) text += ", self " + amount(snapshot.tree[node].self);
  return fmt::format("{}  {}  {}  {}", text, frame.label(), frame.object, frame.file);
}

void ListCursor::fit(size_t count, int height) {
  size = static_cast<int>(count);
  page = std::max(1, height);
  index = std::max(0, std::min(index, size - 1));
  first = std::max(0, std::min({std::max(first, index - page + 1), index, size - page}));
  end = std::min(size, first + height);
}

bool ListCursor::move(const Input& input) {
  constexpr int kWheelRows = 3;
  switch (input.key) {
    case kUp: --index; break;
    case kDown: ++index; break;
    case kWheelUp: index -= kWheelRows; break;
    case kWheelDown: index += kWheelRows; break;
    case kPageUp: index -= page; break;
    case kPageDown: index += page; break;
    case kHome: index = 0; break;
    case kEnd: index = size - 1; break;
    case kClick:
      if (input.row < 0 || first + input.row >= end) return false;
      index = first + input.row;
      break;
    default: return false;
  }
  index = std::max(0, std::min(index, size - 1));
  return true;
}

}  // namespace unspool::ui
