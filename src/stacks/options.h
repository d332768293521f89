#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/units.h"
#include "process/child.h"
#include "unspool/options.h"
#include "unwind/walk.h"

namespace unspool::stacks {

// The public options, and those that follow from other settings.
struct Options : unspool::Options {
  std::vector<std::string> debug_folders;  // Searched for a .debug_frame.
  // How long records are held back so that those from other CPUs can be put before them. Samples
  // need none: the kernel reports a mapping before code in it can run.
  uint64_t reorder_ns = 0;
};

}  // namespace unspool::stacks
