#pragma once

#include <thread>

#include "base/unique_fd.h"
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

  void start(OutputLog& log);

 private:
  void carry(OutputLog& log) const;

  bool copies_;
  UniqueFd reader_;
  UniqueFd writer_;
  UniqueFd stop_;
  std::jthread thread_;
};

}  // namespace unspool::ui
