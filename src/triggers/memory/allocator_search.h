#pragma once

#include <absl/container/flat_hash_map.h>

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
  // `sampler` is the file that a launched command will preload, or null. Throws if the target has
  // no allocator, and is not expected to start a program that has one.
  AllocatorSearch(const stacks::Options& options, const elf::FilePtr& sampler,
                  const MemoryEvents& events, Log& log);

  const std::vector<AllocatorPtr>& expected() const { return expected_; }

  // Returns null if the file holds no allocator. Returns nothing if that is not known yet, and then
  // sees to it that the file is searched.
  std::optional<AllocatorPtr> find(const process::MappedFile& file);
  // Starts a search of the queued files, unless one is running.
  void start();
  // Returns the allocators found since the last call.
  std::vector<AllocatorPtr> take_found();

 private:
  using Queued = std::pair<process::FileIdentity, elf::FilePtr>;
  using Result = std::pair<process::FileIdentity, AllocatorPtr>;

  std::vector<Result> search(const std::vector<Queued>& files);

  MemoryEvents events_;
  Log& log_;
  elf::DebugFiles debug_files_;  // After the constructor, only the worker uses this.
  std::vector<AllocatorPtr> expected_;
  // Two files share an entry here if probing one also probes the other.
  absl::flat_hash_map<process::FileIdentity, std::optional<AllocatorPtr>> results_;
  absl::flat_hash_map<process::FileIdentity, process::FileIdentity> probed_as_;
  std::vector<Queued> waiting_;
  std::future<std::vector<Result>> searching_;
};

}  // namespace unspool::triggers
