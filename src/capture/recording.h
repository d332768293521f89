#pragma once

#include <vector>

#include "base/log.h"
#include "elf/file.h"
#include "symbols/symbolizer.h"
#include "unspool/profile.h"

namespace unspool::capture {

// A profile whose locations have no names yet, and the open files to name them from.
struct Recording {
  profile::Profile profile;
  std::vector<elf::FilePtr> files;   // By ObjectId; null for the kernel and unreadable files.
  std::vector<elf::FilePtr> copies;  // Those that were made for this recording alone.
};

// After samples were erased: nothing is left that only they referred to, to be named or uploaded.
void drop_unsampled(Recording& recording);

enum class Naming : uint8_t {
  now,
  later,
  by_server,  // As `later`, but the kernel is named now: no server has its symbols.
};

// Names the locations, or leaves what is needed to name them elsewhere. This is the slow part of
// profiling, so it is for the caller's thread rather than the session's.
profile::Profile finish_recording(Recording recording, symbols::Symbolizer& symbolizer, Log& log,
                                  Naming naming = Naming::now);

}  // namespace unspool::capture
