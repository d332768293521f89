#pragma once

#include <vector>

#include "elf/file.h"
#include "unspool/profile.h"

namespace unspool::stacks {

// A profile whose locations have no names yet, and the open files to name them from.
struct Recording {
  profile::Profile profile;
  std::vector<elf::FilePtr> files;   // By ObjectId; null for the kernel and unreadable files.
  std::vector<elf::FilePtr> copies;  // Those that were made for this recording alone.
  std::vector<profile::EventId> counter_events;  // The events that a perf counter sampled.
};

// After samples were erased: nothing is left that only they referred to, to be named or uploaded.
void drop_unsampled(Recording& recording);

}  // namespace unspool::stacks
