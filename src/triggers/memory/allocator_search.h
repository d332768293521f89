#pragma once

#include <absl/container/flat_hash_set.h>

#include <future>
#include <vector>

#include "elf/debug_files.h"
#include "process/process_table.h"
#include "stacks/options.h"
#include "triggers/memory/allocator_points.h"

namespace unspool::triggers {

// Finds the target's allocators. The constructor finds those that the target can be expected to
// use, so that they are probed from their first call. Any others are found later, by searching each
// new file that one of the target's processes maps.
//
// The caller's thread constructs it; the collection thread then calls it under the collector's
// lock. The later searches run on a worker, one at a time.
class AllocatorSearch {
 public:
  // Throws if the target has no allocator, and is not expected to start a program that has one.
  AllocatorSearch(const stacks::Options& options, bool follows_blocks, Log& log);

  const AllocatorPoints& expected() const { return expected_; }

  // Queues for searching each file that the process maps and that has not been seen before.
  void consider(const process::Process& process);
  // Returns the points found since the last call, and starts a search of the queued files if none
  // is running.
  AllocatorPoints take_found();

 private:
  bool is_new(const elf::File& file);
  AllocatorPoints search(const std::vector<elf::FilePtr>& files);

  bool follows_blocks_;
  Log& log_;
  elf::DebugFiles debug_files_;  // After the constructor, only the worker uses this.
  AllocatorPoints expected_;
  // Two files share an entry here if probing one also probes the other; see is_new().
  absl::flat_hash_set<process::FileIdentity> searched_;
  absl::flat_hash_set<process::FileIdentity> considered_;
  std::vector<elf::FilePtr> waiting_;
  std::future<AllocatorPoints> searching_;
};

}  // namespace unspool::triggers
