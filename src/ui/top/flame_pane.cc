#include <algorithm>
#include <cmath>

#include "formats/wording.h"
#include "ui/top/pane.h"

namespace unspool::ui {
namespace {

using namespace profile;

struct Box {
  NodeId node = 0;
  double start = 0;  // In columns, before rounding.
  int left = 0;
  int right = 0;
};

Paint paint_of(const ShownFunction& frame) {
  if (frame.is_truncation()) return Paint::truncated;
  return static_cast<Paint>(static_cast<int>(Paint::native) + static_cast<int>(frame.kind));
}

class FlamePane final : public Pane {
 public:
  explicit FlamePane(Focus& focus) : focus_(focus) {}

  void draw(Terminal& terminal, Area area) override {
    lay_out(terminal.columns());
    if (cursor_box() == nullptr) bring_cursor_into_view(terminal.columns());
    depths_.index = static_cast<int>(focus_.tree()[focus_.cursor()].depth);
    // Keep some callees in sight.
    depths_.first = std::max(depths_.first, depths_.index - (area.height * 2 / 3));
    depths_.fit(rows_.size(), area.height);
    for (int depth = depths_.first; depth < depths_.end; ++depth) {
      for (const Box& box : rows_[depth]) draw_box(terminal, area.top + depth - depths_.first, box);
    }
  }

  bool handle(const Input& input) override {
    switch (input.key) {
      case kLeft: move_sideways(-1); break;
      case kRight: move_sideways(1); break;
      case kEnter: focus_.zoom_to(focus_.cursor()); break;
      case kBackspace: focus_.zoom_to(focus_.tree()[focus_.zoom()].parent); break;
      case kClick: click(input); break;
      case 'n': focus_.step_to_match(1); break;
      case 'N': focus_.step_to_match(-1); break;
      default:
        if (!depths_.move(input)) return false;
        move_to_depth(depths_.index);
    }
    return true;
  }

  const profile::ShownFunction* function() const override {
    return &focus_.snapshot().frame_of(focus_.cursor());
  }

  std::string description() const override {
    return describe_node(focus_.snapshot(), focus_.cursor());
  }

  std::string_view hints() const override { return "Enter zoom  Esc back  i invert"; }

 private:
  void lay_out(int columns) {
    const CallTree& tree = focus_.tree();
    rows_.assign(tree[focus_.zoom()].depth + 1, {});
    for (NodeId id = focus_.zoom(); rows_.front().empty(); id = tree[id].parent) {
      rows_[tree[id].depth] = {{id, 0, 0, columns}};
    }
    const double scale = columns / std::max(1.0, static_cast<double>(tree[focus_.zoom()].total));
    while (!rows_.back().empty()) {
      std::vector<Box> row;
      for (const Box& parent : rows_.back()) {
        double start = parent.start;
        for (const NodeId child : tree.children(parent.node)) {
          const double end = start + (static_cast<double>(tree[child].total) * scale);
          const Box box{child, start, static_cast<int>(std::lround(start)),
                        static_cast<int>(std::lround(end))};
          if (end - start < 0.5) break;
          if (box.right > box.left) row.push_back(box);
          start = end;
        }
      }
      rows_.push_back(std::move(row));
    }
    rows_.pop_back();
  }

  const Box* find_box(NodeId node) const {
    const size_t depth = focus_.tree()[node].depth;
    if (depth >= rows_.size()) return nullptr;
    const auto found = std::ranges::find(rows_[depth], node, &Box::node);
    return found == rows_[depth].end() ? nullptr : &*found;
  }
  const Box* cursor_box() const { return find_box(focus_.cursor()); }

  // Zooms to the outermost caller in which the cursor's box has room for a few letters.
  void bring_cursor_into_view(int columns) {
    const CallTree& tree = focus_.tree();
    const int64_t most_times = std::max(1, columns / 4);
    NodeId zoom = focus_.cursor();
    while (zoom != CallTree::kRoot &&
           tree[tree[zoom].parent].total / most_times < tree[focus_.cursor()].total) {
      zoom = tree[zoom].parent;
    }
    focus_.zoom_to(zoom);
    lay_out(columns);
  }

  void draw_box(Terminal& terminal, int row, const Box& box) const {
    const ShownFunction& frame = focus_.snapshot().frame_of(box.node);
    Style style{paint_of(frame), std::hash<std::string>()(frame.name)};
    if (focus_.matches(focus_.tree()[box.node].frame)) style = {Paint::match};
    if (box.node == focus_.cursor()) style = {Paint::selected};
    // Fills alone don't part neighbours, least of all without colours.
    const int width = box.right - box.left;
    terminal.put(row, box.left, 1, terminal.has_unicode() ? "▏" : "|", style);
    const std::string name = width > 2 ? formats::abbreviated(frame.name, width - 1) : "";
    terminal.put(row, box.left + 1, width - 1, name.empty() ? "" : frame.with_file(name), style);
  }

  void move_sideways(int step) {
    const std::vector<Box>& row = rows_[focus_.tree()[focus_.cursor()].depth];
    const ptrdiff_t next = std::ranges::find(row, focus_.cursor(), &Box::node) - row.begin() + step;
    if (next >= 0 && next < std::ssize(row)) focus_.move_to(row[next].node);
  }

  // Down is to the heaviest callee.
  void move_to_depth(uint32_t depth) {
    const CallTree& tree = focus_.tree();
    NodeId node = focus_.cursor();
    while (tree[node].depth > depth) node = tree[node].parent;
    while (tree[node].depth < depth) {
      const std::vector<Box>& row = rows_[tree[node].depth + 1];
      const auto callee =
          std::ranges::find(row, node, [&](const Box& box) { return tree[box.node].parent; });
      if (callee == row.end()) break;
      node = callee->node;
    }
    focus_.move_to(node);
  }

  void click(const Input& input) {
    if (!depths_.move(input)) return;
    for (const Box& box : rows_[depths_.index]) {
      if (input.column < box.left || input.column >= box.right) continue;
      if (box.node == focus_.cursor()) focus_.zoom_to(box.node);
      focus_.move_to(box.node);
    }
  }

  Focus& focus_;
  std::vector<std::vector<Box>> rows_;  // By depth, from left to right.
  ListCursor depths_;
};

}  // namespace

std::unique_ptr<Pane> make_flame_pane(Focus& focus) { return std::make_unique<FlamePane>(focus); }

}  // namespace unspool::ui
