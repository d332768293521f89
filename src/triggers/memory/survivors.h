#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <optional>

#include "bpf/memory_abi.h"
#include "process/system.h"
#include "triggers/memory/live_blocks.h"
#include "triggers/memory/progress.h"

namespace unspool::triggers {

// Looks after the blocks of one channel of one process that were live when its breakpoints were
// taken out. Their frees will mostly go unseen, so each counts as live only for as long as its
// first and last bytes stay as they were. A leaked block's do, and freeing or reusing a block
// nearly always changes them. Only the thread that handles records calls it.
class Survivors {
 public:
  Survivors(const process::System& system, Pid pid, abi::breakpoint_channel channel)
      : system_(&system), pid_(pid), channel_(channel) {}

  // Hears of each change that the channel's breakpoints report.
  void note(const abi::block_record& record);

  // Call it as the breakpoints are taken out.
  void on_shut(LiveBlocks& live);
  // Each block from the latest metered time stands for the unseen ones too. That is believed only
  // once the block has lasted through the breakpoints' next stay, which reuses the addresses of
  // brief ones. If `unseen` is not known yet, settle() gives it.
  void scale(const std::optional<Unseen>& unseen, uint64_t now);
  void settle(const Unseen& unseen);
  // Checks the blocks that are due, which for old ones is seldom.
  void review(LiveBlocks& live, uint64_t now, bool checks_all);

 private:
  struct Survivor {
    uint64_t time = 0;  // The block's, which tells it from a later one at its address.
    uint64_t fingerprint = 0;
    uint64_t check_at = 0;
    std::optional<Unseen> unseen = Unseen();  // What the block has yet to be scaled by, if known.
    bool is_metered = false;
    bool replaces_older = false;
  };

  Block* find(LiveBlocks& live, uint64_t address, const Survivor& survivor) const;
  uint64_t fingerprint_of(uint64_t address, const Block& block) const;
  void drop(LiveBlocks& live, uint64_t address, const Block& block) const;

  const process::System* system_;
  Pid pid_;
  abi::breakpoint_channel channel_;
  absl::flat_hash_map<uint64_t, Survivor> recent_;  // Allocated since the breakpoints were put in.
  absl::flat_hash_map<uint64_t, Survivor> survivors_;
  absl::flat_hash_set<uint64_t> older_freed_;  // Where blocks that are not recent have been freed.
  uint64_t next_review_ = UINT64_MAX;
};

}  // namespace unspool::triggers
