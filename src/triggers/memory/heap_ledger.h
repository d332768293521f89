#pragma once

#include <absl/container/node_hash_map.h>

#include <list>
#include <random>

#include "triggers/memory/live_blocks.h"

namespace unspool::triggers {

// Holds the live blocks of every process, and those that processes left behind when they ended.
// Only the thread that handles records calls it.
class HeapLedger {
 public:
  // Past `most_blocks`, the lightest blocks are thinned out at random, and the rest stand for them.
  explicit HeapLedger(Sites& sites, size_t most_blocks, uint64_t seed = std::random_device()())
      : sites_(sites), most_blocks_(most_blocks), random_(seed) {}

  LiveBlocks& of(Pid pid) { return processes_.try_emplace(pid, sites_).first->second; }
  void add(Pid pid, uint64_t address, Block block);
  bool has_thinned() const { return least_weight_ != 0; }

  // The process has exited. Frees that it made before then may still be on their way.
  void end(Pid pid);
  // The id is about to stand for another address space.
  void retire(Pid pid);
  // Forgets what was left behind, except by the processes that `keeps` says yes to.
  void forget_ended(absl::FunctionRef<bool(Pid)> keeps);

  void for_each(absl::FunctionRef<void(const Block&)> visit) const;

 private:
  uint64_t thinned(uint64_t weight);
  size_t block_count() const;
  void make_room();

  Sites& sites_;
  size_t most_blocks_;
  absl::node_hash_map<Pid, LiveBlocks> processes_;
  std::list<std::pair<Pid, LiveBlocks>> retired_;
  uint64_t least_weight_ = 0;
  size_t room_ = 0;  // How many more blocks may be added before they must be counted again.
  std::mt19937_64 random_;
};

}  // namespace unspool::triggers
