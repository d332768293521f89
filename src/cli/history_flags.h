#pragma once

#include "base/log.h"
#include "cli/command.h"
#include "cli/run_control.h"
#include "unspool/profiler.h"

namespace unspool::cli {

// --keep, --when and their limits.
void add_history_flags(Syntax& syntax, HistoryOptions& history);

// Watches the profiler's history once, as Profiler::watch_history does, and passes on a SIGUSR1
// that `control` has had. If a dump is due, it says why.
std::optional<std::string> watch_history(Profiler& profiler, RunControl& control, Log& log);

void tell_of_skipped_dumps(uint64_t count, Log& log);

}  // namespace unspool::cli
