#include <fmt/core.h>

#include <algorithm>

#include "ui/top/pane.h"

namespace unspool::ui {
namespace {

using namespace profile;

class TreePane final : public Pane {
 public:
  explicit TreePane(Focus& focus) : focus_(focus) {}

  void draw(Terminal& terminal, Area area) override {
    list_rows();
    list_.fit(rows_.size(), area.height - 1);
    const Snapshot& snapshot = focus_.snapshot();
    const bool inverted = snapshot.query.inverted;
    terminal.put(area.top, 0, terminal.columns(),
                 fmt::format("{:>7} {:>10} {:>7}  {}", "Total%", "Total", inverted ? "" : "Self%",
                             inverted ? "Function, then callers" : "Call tree"),
                 {Paint::strong});
    // Deep in the tree, everything slides left to leave room for names.
    const int hidden = std::max(0, depth_of(focus_.cursor()) - (terminal.columns() / 4));
    for (int index = list_.first; index < list_.end; ++index) {
      const NodeId id = rows_[index];
      const CallTree::Node& node = snapshot.tree[id];
      const ShownFunction& frame = snapshot.frame_of(id);
      const char sign = snapshot.tree.children(id).empty() ? ' ' : is_open(id) ? '-' : '+';
      const std::string text = fmt::format(
          "{:>7} {:>10} {:>7}  {:{}}{} {}", snapshot.share(node.total), snapshot.value(node.total),
          inverted || node.self == 0 ? "" : snapshot.share(node.self), "",
          std::clamp(depth_of(id) - hidden, 0, terminal.columns()), sign,
          frame.with_file(frame.label()));
      const Paint paint = id == focus_.cursor()        ? Paint::selected
                          : focus_.matches(node.frame) ? Paint::match
                                                       : Paint::plain;
      terminal.put(area.top + 1 + index - list_.first, 0, terminal.columns(), text, {paint});
    }
  }

  bool handle(const Input& input) override {
    const NodeId cursor = focus_.cursor();
    const auto callees = focus_.tree().children(cursor);
    const bool open = !callees.empty() && is_open(cursor);
    switch (input.key) {
      case kEnter: set_open(cursor, !open); break;
      case kLeft:
        open ? set_open(cursor, false) : focus_.move_to(focus_.tree()[cursor].parent);
        break;
      case kRight: open ? focus_.move_to(callees.front()) : set_open(cursor, true); break;
      case 'n': focus_.step_to_match(1); break;
      case 'N': focus_.step_to_match(-1); break;
      default:
        if (!list_.move({input.key, input.row - 1})) return false;
        if (input.key == kClick && rows_[list_.index] == cursor) set_open(cursor, !open);
        focus_.move_to(rows_[list_.index]);
    }
    return true;
  }

  const profile::ShownFunction* function() const override {
    return &focus_.snapshot().frame_of(focus_.cursor());
  }

  std::string description() const override {
    return describe_node(focus_.snapshot(), focus_.cursor());
  }

  std::string_view hints() const override { return "h l close, open  i invert"; }

 private:
  int depth_of(NodeId id) const { return static_cast<int>(focus_.tree()[id].depth); }

  // Until the user chooses, the hot paths are open; inverted, the list of hot functions is enough.
  bool is_open(NodeId id) const {
    constexpr int64_t kOneIn = 10;
    const Snapshot& snapshot = focus_.snapshot();
    const auto choice = choices_.find(snapshot.keys[id]);
    if (choice != choices_.end()) return choice->second;
    return id == CallTree::kRoot ||
           (!snapshot.query.inverted && snapshot.tree[id].total > snapshot.total() / kOneIn);
  }

  void set_open(NodeId id, bool open) { choices_[focus_.snapshot().keys[id]] = open; }

  void list_rows() {
    const CallTree& tree = focus_.tree();
    for (NodeId id = focus_.cursor(); id != CallTree::kRoot;) set_open(id = tree[id].parent, true);
    rows_.clear();
    tree.walk([&](NodeId id) {
      if (id == focus_.cursor()) list_.index = static_cast<int>(rows_.size());
      rows_.push_back(id);
      return is_open(id);
    });
  }

  Focus& focus_;
  absl::flat_hash_map<NodeKey, bool> choices_;
  std::vector<NodeId> rows_;
  ListCursor list_;
};

}  // namespace

std::unique_ptr<Pane> make_tree_pane(Focus& focus) { return std::make_unique<TreePane>(focus); }

}  // namespace unspool::ui
