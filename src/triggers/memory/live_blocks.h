#pragma once

#include <absl/container/btree_map.h>
#include <absl/functional/function_ref.h>

#include <vector>

#include "triggers/memory/sites.h"

namespace unspool::triggers {

// A sampled block or mapping that has not been freed.
struct Block {
  Amount amount() const {
    Amount amount = Amount::of_sample(size, weight, each);
    amount.doubt = static_cast<double>(weight) * relative_doubt;
    return amount;
  }

  SitePtr site;
  uint64_t size = 0;
  uint64_t weight = 0;  // The total size of all the blocks that it stands for.
  uint64_t time = 0;    // Zero if it is older than the recording.
  uint64_t heap = 0;    // Zero unless its heap can be destroyed as a whole.
  uint64_t each = 0;    // If it is the sum of several samples, the weight of one.
  Pid tid = 0;
  bool finished_in_kernel = false;
  float relative_doubt = 0;
  stacks::ContextPtr context;
};

// The live blocks of one address space. It keeps the sites' totals up to date. Only the thread that
// handles records calls it.
class LiveBlocks {
 public:
  explicit LiveBlocks(Sites& sites) : sites_(&sites) {}

  // A block that is still at the address must have been freed unseen, and is replaced.
  void add(uint64_t address, Block block);
  void free(uint64_t address, Pid tid = 0);
  // Takes back the thread's latest free(), if that was of this address.
  void keep(uint64_t address, Pid tid);
  void set_heap(uint64_t address, uint64_t heap);
  void destroy_heap(uint64_t heap);

  void map(uint64_t start, Block block);
  void unmap(uint64_t start, uint64_t size);
  void remap(uint64_t old_start, uint64_t old_size, uint64_t start, uint64_t size, uint64_t time);

  // For a runtime that only says how much each of its sites has live, which is `level.weight`. What
  // is freed is taken to be the newest, so only a site that goes on growing has blocks of all ages.
  void set_level(uint64_t id, const Block& level);

  // Each returns null unless a block or mapping starts at the address.
  Block* block_at(uint64_t address);
  Block* mapping_at(uint64_t start);
  void set_weight(Block& block, uint64_t weight);

  // The process has exited or called exec. Its blocks remain, but leave the sites' totals.
  void end();
  bool has_ended() const { return has_ended_; }

  size_t block_count() const { return blocks_.size(); }
  // Gives each block the weight that `weigh` returns for it, and forgets it if that is zero.
  void reweigh_blocks(absl::FunctionRef<uint64_t(const Block&)> weigh);
  void for_each(absl::FunctionRef<void(const Block&)> visit) const;

 private:
  void count(const Block& block, int sign);

  Sites* sites_;
  bool has_ended_ = false;
  absl::flat_hash_map<uint64_t, Block> blocks_;
  absl::btree_map<uint64_t, Block> mappings_;
  absl::flat_hash_map<uint64_t, std::vector<Block>> levels_;  // Each is oldest first.
  // The latest frees, by thread. A failure to resize follows at once, so few are needed.
  absl::flat_hash_map<Pid, std::pair<uint64_t, Block>> freed_;
};

}  // namespace unspool::triggers
