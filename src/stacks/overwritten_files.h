#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "base/units.h"
#include "process/mapped_file.h"

// An open descriptor outlasts deleting or replacing a file, but not writing over it, as cp does.
// Names are read at the end, and would then be another program's.
namespace unspool::stacks {

// Copies files into memory, up to a limit on all the copies that anyone still holds. Only the
// thread that handles records calls it.
class FileCopies {
 public:
  void set_limit(uint64_t bytes) { most_bytes_ = bytes; }
  uint64_t bytes() const { return *bytes_; }

  // Copies a small file that has just been written, since it may well be written again. Returns
  // null for any other file, or if there is no room.
  elf::FilePtr copy_if_at_risk(const process::MappedFile& file);

 private:
  uint64_t most_bytes_ = 16 * kMiB;
  // A copy may outlive this object, and may end on any thread.
  std::shared_ptr<std::atomic<uint64_t>> bytes_ = std::make_shared<std::atomic<uint64_t>>(0);
};

bool was_overwritten(const process::MappedFile& file);
// `since_ns` is a time since the epoch at which the file still had the contents that we know.
bool was_overwritten(const elf::File& file, uint64_t since_ns);

}  // namespace unspool::stacks
