#pragma once

#include "cli/command.h"
#include "unspool/options.h"
#include "unspool/profiler.h"

namespace unspool::cli {

// Adds those of "PID[,PID]".
void add_pids(const std::string& list, std::vector<Pid>& pids);

// TARGET, -d, and the flags that say how to capture: the same in every command that does.
class TargetFlags {
 public:
  void declare(Syntax& syntax);
  // Adds -e, -F and what goes with them.
  void declare_events(Syntax& syntax);

  bool has_target() const;
  const Target& target() const { return options_.target; }

  // Throws unless there is exactly one target. Also raises our limit on open files, which a command
  // does not inherit.
  Settings settings(SymbolOptions symbols, Log& log) const;

  // Zero if there is no -d.
  uint64_t duration_ns() const { return duration_ns_; }

 private:
  Options options_;
  EventOptions events_{.frequency = 0};
  uint64_t duration_ns_ = 0;
  bool no_preload_ = false;
  bool shows_only_threads_ = false;
};

}  // namespace unspool::cli
