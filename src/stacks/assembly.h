#pragma once

#include <vector>

#include "process/process_table.h"
#include "stacks/context_reader.h"
#include "stacks/recorder.h"
#include "stacks/stack_builder.h"
#include "stacks/stack_dictionary.h"

namespace unspool::stacks {

// The parts that turn raw stacks and process events into a Recording, wired to one another. None of
// them needs a kernel, so a live session and a replay use the same ones. One thread at a time may
// use them, which their comments call "the thread that handles records". In a session that is
// whichever holds the collector's lock: nearly always the collection thread.
struct Assembly {
  // `listener` hears of changes to processes, after the parts here have.
  Assembly(const process::System& machine, Options chosen, std::vector<profile::Event> events,
           process::ProcessTable::Listener listener, Log& messages);
  Assembly(const Assembly&) = delete;
  Assembly& operator=(const Assembly&) = delete;

  const process::System& system;
  Log& log;
  const Options options;
  process::ProcessTable processes;
  FrameInfoCache frame_info;
  runtimes::Instances runtimes;
  StackBuilder stack_builder;
  StackDictionary stacks;
  PublishedLabels published_labels;
  Recorder recorder;
  ContextReader contexts;
};

}  // namespace unspool::stacks
