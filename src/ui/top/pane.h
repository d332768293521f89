#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "base/log.h"
#include "code/options.h"
#include "ui/output_log.h"
#include "ui/terminal.h"
#include "ui/top/focus.h"

namespace unspool::ui {

// Whole rows of the screen.
struct Area {
  int top = 0;
  int height = 0;
};

// One tab of `top`.
class Pane {
 public:
  virtual ~Pane() = default;

  virtual void draw(Terminal& terminal, Area area) = 0;
  // hjkl come as arrows, and a click's row is within the area that was last drawn. The view has
  // been drawn since the snapshot changed. Returns whether the input meant anything here.
  virtual bool handle(const Input& input) = 0;

  // These two are of what is under the cursor.
  virtual std::string description() const { return ""; }
  virtual const profile::ShownFunction* function() const { return nullptr; }
  virtual std::string_view hints() const = 0;
};

std::unique_ptr<Pane> make_flame_pane(Focus& focus);
// `on_find` is called once the search is for the chosen function.
std::unique_ptr<Pane> make_function_pane(Focus& focus, std::function<void()> on_find);
std::unique_ptr<Pane> make_tree_pane(Focus& focus);
std::unique_ptr<Pane> make_task_pane(const Focus& focus,
                                     std::function<void(const Task&)> on_choose);
std::unique_ptr<Pane> make_output_pane(const OutputLog& log);
std::unique_ptr<Pane> make_code_pane(const Focus& focus, const code::Options& options, Log& log);

// "parse  total 40.0% (400), self 1.0% (10)  app  src/parse.c"
std::string describe_node(const Snapshot& snapshot, profile::NodeId node);

// A cursor in a list, and the part of the list that is on screen.
struct ListCursor {
  // Scrolls no more than it takes to show the cursor.
  void fit(size_t count, int height);
  // A click's row counts from the first on screen. Returns whether the input is one that moves.
  bool move(const Input& input);

  int index = 0;
  int first = 0;
  int end = 0;  // Of those on screen.
  int size = 0;
  int page = 1;
};

}  // namespace unspool::ui
