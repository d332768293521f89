#pragma once

#include <absl/container/flat_hash_map.h>

#include "agent/memory_budget.h"
#include "capture/recording.h"
#include "process/mapped_file.h"

namespace unspool::agent {

// Names one recording after another, and decides whose symbols to keep in between.
class Namer {
 public:
  Namer(symbols::Options options, capture::Naming naming, const MemoryBudget& budget, Log& log);

  profile::Profile name(capture::Recording recording);

  // After each recording. Lets go of files that have lain unused, those that were deleted sooner,
  // and more while memory is tight.
  void release();
  void release_all();

  size_t files_held() const { return held_.size(); }

 private:
  struct Held {
    elf::FilePtr file;
    uint64_t last_used = 0;
  };

  void release_if(const std::function<bool(const Held&)>& is_unwanted);

  capture::Naming naming_;
  const MemoryBudget& budget_;
  Log& log_;
  symbols::Symbolizer symbolizer_;
  absl::flat_hash_map<process::FileIdentity, Held> held_;
  uint64_t last_named_ = 0;
};

}  // namespace unspool::agent
