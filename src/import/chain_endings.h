#pragma once

#include <absl/container/flat_hash_map.h>

#include "import/perf_sample.h"
#include "process/address_space.h"
#include "stacks/frame_info_cache.h"
#include "symbols/symbolizer.h"
#include "unwind/ending.h"

namespace unspool::import {

// The kernel follows frame pointers until they lead nowhere, and does not say whether that was the
// stack's root. This tells, from the code that a chain ends in.
class ChainEndings {
 public:
  ChainEndings(stacks::FrameInfoCache& frame_info, symbols::Symbolizer& symbolizer)
      : frame_info_(frame_info), symbolizer_(symbolizer) {}

  // Drops the user frames from the first that is no code, and returns how the rest end.
  unwind::Ending finish(CallChain& chain, const perf_event_attr& attr,
                        const process::AddressSpace& space);

 private:
  bool is_root(const process::MappedFile& file, ElfAddress address);

  stacks::FrameInfoCache& frame_info_;
  symbols::Symbolizer& symbolizer_;
  absl::flat_hash_map<std::pair<process::FileIdentity, ElfAddress>, bool> roots_;
};

}  // namespace unspool::import
