#pragma once

#include <functional>

#include "base/unique_fd.h"
#include "base/worker.h"
#include "ui/output_log.h"

namespace unspool::ui {

// Carries a command's output to a log, on a thread of its own so that drawing never holds the
// command up. If our standard output is not the terminal, it gets a copy.
class CommandOutput {
 public:
  CommandOutput();
  ~CommandOutput();

  // For the command to write to.
  int fd() const { return writer_.get(); }

  // If the thread fails, it calls `on_failure`, and check() throws.
  void start(OutputLog& log, std::function<void()> on_failure);
  void check() const { thread_.check(); }

 private:
  void carry(OutputLog& log) const;

  bool copies_;
  UniqueFd reader_;
  UniqueFd writer_;
  UniqueFd stop_;
  Worker thread_;
};

}  // namespace unspool::ui
