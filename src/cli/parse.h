#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/log.h"
#include "cli/command.h"

namespace unspool::cli {

struct Verbosity {
  bool verbose = false;
  bool debug = false;
};

// A command's own syntax, and the flags that all have.
Syntax full_syntax(Command& command, Verbosity& verbosity);

struct Invocation {
  Command* command = nullptr;  // Null if help or the version was asked for, and has been printed.
  bool can_capture = false;    // The command takes a target.
  int error_status = 1;
  Severity detail = Severity::progress;
};

// Picks one of `commands` and gives it its arguments. Throws Error on a mistake.
Invocation parse(std::vector<std::string> arguments,
                 std::span<const std::unique_ptr<Command>> commands);

}  // namespace unspool::cli
