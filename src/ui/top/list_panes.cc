// The tabs that are plain lists: functions, processes and the command's output.

#include <fmt/format.h>

#include <algorithm>

#include "formats/frame_columns.h"
#include "formats/wording.h"
#include "ui/top/pane.h"

namespace unspool::ui {
namespace {

using namespace profile;

// The list's first row is under its heading. A click on the cursor's row is Enter.
Input in_list(const Input& input, const ListCursor& list) {
  const int row = input.row - 1;
  const bool is_second_click = input.key == kClick && row >= 0 && list.first + row == list.index;
  return {is_second_click ? kEnter : input.key, row};
}

class FunctionPane final : public Pane {
 public:
  FunctionPane(Focus& focus, std::function<void()> on_find)
      : focus_(focus), on_find_(std::move(on_find)) {}

  void draw(Terminal& terminal, Area area) override {
    const Snapshot& snapshot = focus_.snapshot();
    costs_ = snapshot.costs;
    if (by_total_) sort_by_total(costs_);
    const auto chosen = std::ranges::find_if(costs_, [&](const Cost& cost) {
      return chosen_ && frame_of(cost).name == chosen_->name &&
             frame_of(cost).kind == chosen_->kind && frame_of(cost).file == chosen_->file;
    });
    list_.index = chosen == costs_.end() ? 0 : static_cast<int>(chosen - costs_.begin());
    list_.fit(costs_.size(), area.height - 1);

    const int columns = terminal.columns();
    const int object_width = columns < 70 ? 0 : std::min(28, columns / 5);
    const auto put_row = [&](int row, std::string_view text, std::string_view object, Paint paint) {
      terminal.put(row, 0, columns - object_width, text, {paint});
      terminal.put(row, columns - object_width, object_width, fmt::format("  {}", object),
                   {paint == Paint::plain ? Paint::faint : paint});
    };
    // The states are of the cost that the rows are sorted by.
    const bool splits = columns >= 100 && has_waits(costs_);
    const auto states = [&](const formats::Cells& cells) {
      return splits ? fmt::format(" {:>8}", fmt::join(cells, " ")) : "";
    };
    constexpr std::string_view kRow = "{:>7} {:>10} {:>7} {:>10}{}  {}";
    put_row(
        area.top,
        fmt::format(kRow, by_total_ ? "Self%" : "*Self%", "Self", by_total_ ? "*Total%" : "Total%",
                    "Total", states(formats::state_headings()), "Function"),
        "Object", Paint::strong);
    for (int index = list_.first; index < list_.end; ++index) {
      const Cost& cost = costs_[index];
      const Paint paint = index == list_.index         ? Paint::selected
                          : focus_.matches(cost.frame) ? Paint::match
                                                       : Paint::plain;
      put_row(area.top + 1 + index - list_.first,
              fmt::format(kRow, snapshot.share(cost.self), snapshot.value(cost.self),
                          snapshot.share(cost.total), snapshot.value(cost.total),
                          states(formats::state_cells(
                              by_total_ ? cost.total_by_state : cost.self_by_state, splits)),
                          frame_of(cost).with_file(frame_of(cost).label())),
              frame_of(cost).object, paint);
    }
  }

  bool handle(const Input& given) override {
    if (costs_.empty()) return false;
    const Input input = in_list(given, list_);
    if (input.key == 's') {
      by_total_ = !by_total_;
      chosen_.reset();
    } else if (input.key == kEnter) {
      focus_.search_for(frame_of(costs_[list_.index]));
      on_find_();
    } else if (input.key == 'n' || input.key == 'N') {
      step_to_match(input.key == 'n' ? 1 : list_.size - 1);
    } else if (list_.move(input)) {
      // At the top the cursor stays put; elsewhere it follows its function.
      chosen_ = list_.index == 0 ? std::nullopt : std::optional(frame_of(costs_[list_.index]));
    } else {
      return false;
    }
    return true;
  }

  const ShownFunction* function() const override {
    return costs_.empty() ? nullptr : &frame_of(costs_[list_.index]);
  }

  std::string description() const override {
    if (costs_.empty()) return "";
    const ShownFunction& frame = frame_of(costs_[list_.index]);
    return fmt::format("{}  {}  {}", frame.label(), frame.object, frame.file);
  }

  std::string_view hints() const override { return "Enter find in graph  a code  s sort"; }

 private:
  const ShownFunction& frame_of(const Cost& cost) const {
    return focus_.snapshot().frames[cost.frame];
  }

  void step_to_match(int step) {
    for (int index = list_.index; (index = (index + step) % list_.size) != list_.index;) {
      if (!focus_.matches(costs_[index].frame)) continue;
      chosen_ = frame_of(costs_[index]);
      return;
    }
  }

  Focus& focus_;
  std::function<void()> on_find_;
  bool by_total_ = false;
  std::vector<Cost> costs_;
  std::optional<ShownFunction> chosen_;
  ListCursor list_;
};

class TaskPane final : public Pane {
 public:
  TaskPane(const Focus& focus, std::function<void(const Task&)> on_choose)
      : focus_(focus), on_choose_(std::move(on_choose)) {}

  void draw(Terminal& terminal, Area area) override {
    const std::vector<TaskCost>& tasks = focus_.snapshot().tasks;
    int64_t whole = 0;
    for (size_t index = 0; index < tasks.size(); ++index) {
      if (!tasks[index].task.tid) whole += tasks[index].weight;
      if (tasks[index].task == chosen_) list_.index = static_cast<int>(index);
    }
    list_.fit(tasks.size(), area.height - 1);
    constexpr std::string_view kRow = "{:>7} {:>10} {:>8} {:>8}  {}";
    terminal.put(area.top, 0, terminal.columns(),
                 fmt::format(kRow, "Total%", "Total", "PID", "TID", "Name"), {Paint::strong});
    const auto id_text = [](uint32_t id) { return id == 0 ? "" : std::to_string(id); };
    for (int index = list_.first; index < list_.end; ++index) {
      const auto& [task, name, weight] = tasks[index];
      terminal.put(area.top + 1 + index - list_.first, 0, terminal.columns(),
                   fmt::format(kRow, formats::format_share(weight, whole),
                               focus_.snapshot().value(weight), id_text(task.tid ? 0 : task.pid),
                               id_text(task.tid.value_or(0)), task.tid ? "  " + name : name),
                   {index == list_.index ? Paint::selected : Paint::plain});
    }
  }

  bool handle(const Input& given) override {
    const Input input = in_list(given, list_);
    if (list_.size == 0 || (input.key != kEnter && !list_.move(input))) return false;
    chosen_ = focus_.snapshot().tasks[list_.index].task;
    if (input.key == kEnter) on_choose_(*chosen_);
    return true;
  }

  std::string_view hints() const override { return "Enter only this  Esc all"; }

 private:
  const Focus& focus_;
  std::function<void(const Task&)> on_choose_;
  std::optional<Task> chosen_;
  ListCursor list_;
};

class OutputPane final : public Pane {
 public:
  explicit OutputPane(const OutputLog& log) : log_(log) {}

  // The cursor is the first line on screen, and at its last place follows the output.
  void draw(Terminal& terminal, Area area) override {
    const bool follows = top_.index + 1 >= top_.size;
    const int places = std::max(1, static_cast<int>(log_.size()) - area.height + 1);
    if (follows) top_.index = places - 1;
    top_.fit(places, area.height);
    int row = area.top;
    for (const std::string& line : log_.lines(top_.index, area.height)) {
      terminal.put(row++, 0, terminal.columns(), line);
    }
  }

  bool handle(const Input& input) override { return input.key != kClick && top_.move(input); }

  std::string_view hints() const override { return "j k scroll  G follow"; }

 private:
  const OutputLog& log_;
  ListCursor top_;
};

}  // namespace

std::unique_ptr<Pane> make_function_pane(Focus& focus, std::function<void()> on_find) {
  return std::make_unique<FunctionPane>(focus, std::move(on_find));
}

std::unique_ptr<Pane> make_task_pane(const Focus& focus,
                                     std::function<void(const Task&)> on_choose) {
  return std::make_unique<TaskPane>(focus, std::move(on_choose));
}

std::unique_ptr<Pane> make_output_pane(const OutputLog& log) {
  return std::make_unique<OutputPane>(log);
}

}  // namespace unspool::ui
