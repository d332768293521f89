#pragma once

#include <vector>

#include "capture/recorder.h"
#include "capture/scope.h"
#include "capture/stack_builder.h"
#include "capture/stack_dictionary.h"
#include "process/process_table.h"

namespace unspool::capture {

// The parts of a session that its back end and triggers share.
struct Workspace {
  // `listener` hears of changes to processes, after the parts here have.
  Workspace(Options chosen, std::vector<profile::Event> events,
            process::ProcessTable::Listener listener, Log& messages);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  Log& log;
  const Options options;
  Scope scope;
  process::ProcessTable processes;
  FrameInfoCache frame_info;
  runtimes::Runtimes runtimes;
  StackBuilder stack_builder;
  StackDictionary stacks;
  Recorder recorder;
};

}  // namespace unspool::capture
