#pragma once

#include <utility>
#include <vector>

#include "elf/file.h"
#include "runtimes/code.h"
#include "unspool/profile.h"

namespace unspool::stacks {

// A profile whose locations have no names yet, and the open files to name them from.
struct Recording {
  profile::Profile profile;
  std::vector<elf::FilePtr> files;   // By ObjectId; null for the kernel and unreadable files.
  std::vector<elf::FilePtr> copies;  // The files that were copied for this recording alone.
  // The locations that a runtime names. Each one's address is a position in its code.
  std::vector<std::pair<profile::LocationId, runtimes::CodePtr>> codes;
  std::vector<profile::EventId> counter_events;  // The events that a perf counter sampled.
  uint64_t bytes = 0;                            // An estimate of the memory that it takes.
};

// Removes what only erased samples referred to, so that it is neither named nor uploaded. This
// renumbers the locations, so `codes` must have been named and cleared.
void drop_unsampled(Recording& recording);

}  // namespace unspool::stacks
