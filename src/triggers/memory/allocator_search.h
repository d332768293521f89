#pragma once

#include <absl/container/flat_hash_set.h>

#include <future>
#include <vector>

#include "elf/debug_files.h"
#include "process/process_table.h"
#include "stacks/options.h"
#include "triggers/memory/allocator_points.h"

namespace unspool::triggers {

// Finds the target's allocators: beforehand those that it can be expected to use, so that they are
// probed from their first call, and then any other in each file that one of its processes maps.
class AllocatorSearch {
 public:
  // Throws if the target has no allocator, and is not expected to start a program that has.
  AllocatorSearch(const stacks::Options& options, bool follows_blocks, Log& log);

  const AllocatorPoints& expected() const { return expected_; }

  // Has the files that are new among the process's mappings searched.
  void consider(const process::Process& process);
  // What has been found in those since the last call.
  AllocatorPoints take_found();

 private:
  bool is_new(const elf::File& file);
  AllocatorPoints search(const std::vector<elf::FilePtr>& files);

  bool follows_blocks_;
  Log& log_;
  elf::DebugFiles debug_files_;  // Once this object is made, only the searching thread uses it.
  AllocatorPoints expected_;
  // Two files have one entry here if a probe in one is a probe in the other.
  absl::flat_hash_set<process::FileIdentity> searched_;
  absl::flat_hash_set<process::FileIdentity> considered_;
  std::vector<elf::FilePtr> waiting_;
  std::future<AllocatorPoints> searching_;
};

}  // namespace unspool::triggers
