#pragma once

#include <random>

#include "stacks/recorder.h"
#include "triggers/memory/memory_events.h"
#include "triggers/memory/progress.h"
#include "triggers/memory/snapshot.h"

namespace unspool::triggers {

// What made an allocation.
struct Origin {
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Origin& origin) {  // NOLINT(*-identifier-naming)
    return Hash::combine(std::move(hash), origin.site, origin.tid, origin.context);
  }
  bool operator==(const Origin&) const = default;

  SitePtr site;
  Pid tid = 0;
  stacks::ContextPtr context;
};

// Allocations, summed by origin.
class AllocationSums {
 public:
  struct Sum {
    uint64_t time = 0;  // That of the first.
    SampleCount samples;
    Amount amount;
  };

  void add(const Origin& origin, const Sum& more);
  auto begin() const { return sums_.begin(); }
  auto end() const { return sums_.end(); }

 private:
  absl::flat_hash_map<Origin, Sum> sums_;
};

// Gives the recorder the samples of each memory event that is wanted, and their errors. Only the
// thread that handles records calls it.
class HeapRecorder {
 public:
  HeapRecorder(const MemoryEvents& events, stacks::Recorder& recorder)
      : events_(events), recorder_(recorder) {}

  bool needs_contexts() const { return events_.needs_contexts; }

  void add_allocation(const Origin& origin, const AllocationSums::Sum& sum);
  void add_unseen(const AllocationSums& seen, const Unseen& unseen, uint64_t time);
  // Allocations are held back until this is called, so that equal ones make one sample.
  void flush();
  // Flushes, and adds the error of all allocations since the last call.
  void end_recording();

  // A block may appear in many snapshots, so it counts as a sample only in the last one, and
  // only if it was not counted as an allocation.
  void add_snapshot(std::span<const LiveSum> sums, const Sites& sites, bool is_last);

 private:
  void add(MemoryEvents::Id event, const Site& site, stacks::Occurrence& occurrence, double value);

  MemoryEvents events_;
  stacks::Recorder& recorder_;
  AllocationSums waiting_;
  Amount allocated_;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace unspool::triggers
