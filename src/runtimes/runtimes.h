#pragma once

#include "runtimes/interpreters.h"
#include "runtimes/jit/jits.h"

namespace unspool::runtimes {

// All that is known of code that no file describes. It hears of processes in order of time.
struct Runtimes {
  Runtimes(FrameInfoSource frame_info, bool show_dispatch, Log& log)
      : interpreters(std::move(frame_info), show_dispatch, log), jits(log) {}

  void on_mapping(const process::Process& process, const process::MapsEntry& entry,
                  const process::Mapping& mapping) {
    interpreters.on_mapping(process, mapping);
    jits.on_mapping(process, entry, mapping);
  }

  void on_process(process::ProcessChange change, const process::Process& process) {
    interpreters.on_process(change, process);
    jits.on_process(change, process);
  }

  Interpreters interpreters;
  Jits jits;
};

}  // namespace unspool::runtimes
