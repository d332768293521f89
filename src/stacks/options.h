#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/byte_reader.h"
#include "base/units.h"
#include "unspool/options.h"
#include "unwind/walk.h"

namespace unspool::stacks {

enum class RecordOrigin : uint8_t { bpf, perf };

// The public options, and those that follow from other settings.
struct Options : unspool::Options {
  std::vector<std::string> debug_folders;  // Searched for a .debug_frame.
  // How long records are held back so that those from other CPUs can be put before them. Samples
  // need no delay: the kernel reports a mapping before code in it can run.
  uint64_t reorder_ns = 0;
  bool reads_labels = true;
  // Is shown each record as it is handled. Handling the same records again gives the same stacks.
  std::function<void(RecordOrigin, ByteSpan)> tap;
};

}  // namespace unspool::stacks
