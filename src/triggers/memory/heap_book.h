#pragma once

#include <map>

#include "triggers/memory/heap_history.h"
#include "triggers/memory/runtime_heaps.h"
#include "triggers/memory/survivors.h"
#include "triggers/memory/windows.h"

namespace unspool::triggers {

// Passes what the sources report of blocks to the parts that keep the sums, and has those recorded.
// Only the thread that handles records calls it.
class HeapBook final : public Windows::Listener {
 public:
  // `is_bounded` is whether breakpoints may be taken out for a while.
  HeapBook(Workspace& workspace, const MemoryEvents& events, bool is_bounded);

  struct Walk {
    SitePtr site;  // Null if the stack has been lost.
    bool finished_in_kernel = false;
    stacks::ContextPtr context;
  };

  const Walk& walk_of(const abi::block_record& record);
  void on_sample(const abi::block_record& record, const Walk& walk);
  void on_change(const abi::block_record& record);
  void on_shut(ChannelId channel) override;
  void on_rested(ChannelId channel, const Unseen& unseen) override;
  void on_onset_rested(ChannelId channel) override;
  void on_onset_settled(ChannelId channel, const Unseen& unseen) override;

  void on_process(process::ProcessChange change, Pid pid);
  void on_batch_end(uint64_t now);
  uint64_t due() const;
  void drop_unused() { sites_.drop_unused(); }
  // Adds what is live now to the recording.
  void take_snapshot(uint64_t now, bool is_last);

 private:
  // What is kept for one channel of a process whose breakpoints have a budget.
  struct Bounded {
    AllocationSums metered;
    AllocationSums onset;  // What was metered then, until its account is settled.
    Survivors survivors;
  };

  Bounded& bounded(ChannelId channel);
  void add_unseen(const AllocationSums& seen, const Unseen& unseen);
  void note_survivor(const abi::block_record& record);
  void review_survivors(uint64_t now, bool checks_all);
  bool is_named(Pid pid) const;

  Workspace& workspace_;
  bool follows_blocks_;
  bool is_bounded_;
  Sites sites_;
  HeapLedger ledger_;
  HeapRecorder recorder_;
  RuntimeHeaps runtime_heaps_;
  HeapHistory history_;
  absl::flat_hash_map<uint64_t, Walk> walks_by_key_;  // Saves hashing a stack for each sample.
  std::map<ChannelId, Bounded> bounded_;
  uint64_t start_ = 0;
  uint64_t next_flush_ = 0;
};

}  // namespace unspool::triggers
