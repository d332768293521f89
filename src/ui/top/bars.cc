#include "ui/top/bars.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/units.h"
#include "formats/wording.h"

namespace unspool::ui {
namespace {

constexpr std::array<std::string_view, kTabCount> kTabLabels{
    " 1 Flame ", " 2 Functions ", " 3 Tree ", " 4 Processes ", " 5 Output ", " 6 Code "};

constexpr std::array<std::pair<std::string_view, std::string_view>, 18> kHelp{{
    {"1-6, Tab", "Choose a view"},
    {"h j k l, arrows", "Move; in the tree, close and open"},
    {"g G, PgUp PgDn", "First, last, a page up or down"},
    {"Enter", "Zoom to a frame, find a function, show only a process"},
    {"Backspace", "Zoom out one step"},
    {"Esc", "Clear the search, then the zoom, then the process"},
    {"/ n N", "Search with a regex; next and previous match"},
    {"*", "Search for the frame under the cursor"},
    {"a", "Show its source and instructions; ] and [ step through their costs"},
    {"i", "Invert: start from the innermost frames"},
    {"s", "Sort functions by self or total"},
    {"e", "Next event"},
    {"Space, z", "Freeze the view; capture goes on"},
    {"m", "Accumulate, show the latest 2 s, or decay by half in 5 s"},
    {"r", "Reset: show only what comes from now on"},
    {"w", "Save the profile; its name picks the format"},
    {"Mouse", "Click to choose, again for Enter; the wheel moves"},
    {"q, Ctrl-C", "Quit"},
}};

// Lays pieces of text out from the right edge.
class RightAligned {
 public:
  RightAligned(Terminal& terminal, int row, int least_column)
      : terminal_(terminal), row_(row), least_(least_column), column_(terminal.columns() + 1) {}

  // One that does not fit is left out.
  void put(std::string_view text, Paint paint) {
    const int width = width_of(text);
    if (width == 0 || column_ - width - 2 < least_) return;
    column_ -= width + 2;
    terminal_.put(row_, column_, width, text, {paint});
  }

  int room() const { return column_ - 2; }

 private:
  Terminal& terminal_;
  int row_;
  int least_;
  int column_;
};

std::string describe_amount(const Snapshot& snapshot) {
  const Query& query = snapshot.query;
  const profile::Event& event = snapshot.events[query.event];
  std::string text = formats::event_prefix(event) + snapshot.value(snapshot.total());
  if (event.unit == profile::Unit::samples) text += " samples";
  if (event.is_snapshot()) return text + " live";
  int64_t span = snapshot.end_ns - query.reset_at_ns.value_or(0);
  if (query.mode == Mode::latest) span = std::min(span, kLatestNs);
  if (span > 0 && query.mode != Mode::decay) text += " in " + format_duration(span);
  return text;
}

}  // namespace

void draw_heading(Terminal& terminal, int row, const Snapshot& snapshot) {
  constexpr int kLeastTitle = 8;
  RightAligned right(terminal, row, kLeastTitle);
  if (snapshot.status.stage != Stage::file) {
    const bool is_live = snapshot.status.stage == Stage::live && !snapshot.query.is_frozen;
    right.put(is_live                    ? "LIVE"
              : snapshot.query.is_frozen ? "FROZEN"
                                         : "ENDED",
              is_live ? Paint::good : Paint::bad);
    right.put(kModeNames[static_cast<size_t>(snapshot.query.mode)], Paint::faint);
  }
  right.put(describe_amount(snapshot), Paint::plain);
  const bool is_good = snapshot.wholeness.whole_share() >= 0.99;
  right.put(snapshot.quality(), is_good ? Paint::good : Paint::bad);
  terminal.put(row, 0, right.room(), snapshot.title, {Paint::strong});
}

void draw_tabs(Terminal& terminal, int row, Tab current, const Focus& focus) {
  int column = 0;
  for (size_t tab = 0; tab < kTabCount; ++tab) {
    const int width = width_of(kTabLabels[tab]);
    terminal.put(row, column, width, kTabLabels[tab],
                 {tab == current ? Paint::selected : Paint::faint});
    column += width;
  }
  RightAligned right(terminal, row, column);
  const Query& query = focus.snapshot().query;
  if (query.task) {
    right.put(query.task->tid ? fmt::format("thread {}", *query.task->tid)
                              : fmt::format("process {}", query.task->pid),
              Paint::strong);
  }
  if (query.inverted) right.put("inverted", Paint::strong);
  if (focus.zoom() != profile::CallTree::kRoot) right.put("zoomed", Paint::strong);
}

std::optional<Tab> tab_at(int column) {
  for (size_t tab = 0; tab < kTabCount; ++tab) {
    column -= width_of(kTabLabels[tab]);
    if (column < 0) return static_cast<Tab>(tab);
  }
  return std::nullopt;
}

void draw_help(Terminal& terminal, Area area) {
  constexpr int kKeysWidth = 20;
  const int top = area.top + (area.height > std::ssize(kHelp) ? 1 : 0);
  for (int i = 0; i < std::min<int>(kHelp.size(), area.height); ++i) {
    terminal.put(top + i, 2, kKeysWidth, kHelp[i].first, {Paint::strong});
    terminal.put(top + i, kKeysWidth, terminal.columns(), kHelp[i].second);
  }
}

}  // namespace unspool::ui
