#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>

#include "base/log.h"
#include "elf/debug_files.h"
#include "process/mapped_file.h"
#include "unwind/call_frame_info.h"

namespace unspool::stacks {

using FrameInfoPtr = std::shared_ptr<const unwind::CallFrameInfo>;

// Holds the call-frame information of the files that user space has lately had to walk through.
// Only the thread that handles records calls it.
class FrameInfoCache {
 public:
  FrameInfoCache(uint64_t budget_bytes, const std::vector<std::string>& debug_folders, Log& log)
      : budget_bytes_(budget_bytes), debug_files_(debug_folders, log) {}

  // `file` must have been opened. The result stays valid until trim().
  const FrameInfoPtr& get(const process::MappedFile& file);

  void set_budget(uint64_t bytes) { budget_bytes_ = bytes; }
  uint64_t bytes() const { return bytes_; }

  // Drops what has lain unused, and then the least recently used until the rest fits the budget.
  // Only files that have had to be read twice may fill its second half: most of a stream of new
  // binaries never run again.
  void trim(uint64_t now);
  void clear() {
    entries_.clear();
    bytes_ = 0;
  }

 private:
  struct Entry {
    FrameInfoPtr info;  // Null once it is dropped. The entry stays a while, to keep `reads`.
    uint64_t last_used = 0;
    uint32_t reads = 0;
    bool is_used = false;  // Whether it was used since the last trim.
  };

  bool must_go(const Entry& entry, uint64_t now) const;

  uint64_t budget_bytes_;
  elf::DebugFiles debug_files_;
  absl::flat_hash_map<process::FileIdentity, Entry> entries_;
  uint64_t bytes_ = 0;
  uint64_t trimmed_at_ = 0;
};

}  // namespace unspool::stacks
