#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>

#include "base/log.h"
#include "elf/debug_files.h"
#include "process/mapped_file.h"
#include "unwind/call_frame_info.h"

namespace unspool::capture {

using FrameInfoPtr = std::shared_ptr<const unwind::CallFrameInfo>;

// The call-frame information of the files that user space has lately had to walk through.
class FrameInfoCache {
 public:
  FrameInfoCache(uint64_t budget_bytes, const std::vector<std::string>& debug_folders, Log& log)
      : budget_bytes_(budget_bytes), debug_files_(debug_folders, log) {}

  // `file` must have been opened. The result stays valid until trim().
  const FrameInfoPtr& get(const process::MappedFile& file);

  // Drops what has lain unused, and then the least recently used until the rest fits the budget.
  void trim(uint64_t now);
  void clear() {
    entries_.clear();
    bytes_ = 0;
  }

 private:
  struct Entry {
    FrameInfoPtr info;
    uint64_t last_used = 0;
  };

  uint64_t budget_bytes_;
  elf::DebugFiles debug_files_;
  absl::flat_hash_map<process::FileIdentity, Entry> entries_;
  uint64_t bytes_ = 0;
  uint64_t now_ = 0;
  uint64_t next_trim_ = 0;
};

}  // namespace unspool::capture
