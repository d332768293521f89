#include "triggers/memory/heap_recorder.h"

#include <cmath>

namespace unspool::triggers {

void AllocationSums::add(const Origin& origin, const Sum& more) {
  Sum& sum = sums_.try_emplace(origin, Sum{more.time}).first->second;
  sum.samples += more.samples;
  sum.amount += more.amount;
}

// The occurrence's samples are counted under the first event that takes it. A part of a block is
// rounded at random, so that many small sums have the right total.
void HeapRecorder::add(MemoryEvents::Id event, const Site& site, stacks::Occurrence& occurrence,
                       double value) {
  if (!event) return;
  const double whole = std::floor(value);
  const bool rounds_up = std::bernoulli_distribution(value - whole)(random_);
  recorder_.add(*site.stack, occurrence, *event, static_cast<int64_t>(whole) + (rounds_up ? 1 : 0));
  occurrence.count = 0;
}

void HeapRecorder::add_allocation(const Origin& origin, const AllocationSums::Sum& sum) {
  if (events_.counts_allocations()) waiting_.add(origin, sum);
}

// The sites all share one factor, so their errors add up rather than average out.
void HeapRecorder::add_unseen(const AllocationSums& seen, const Unseen& unseen, uint64_t time) {
  const double factor = unseen.factor;
  double total = 0;
  for (const auto& [key, sum] : seen) total += factor * static_cast<double>(sum.amount.bytes);
  for (const auto& [key, sum] : seen) {
    const double bytes = factor * static_cast<double>(sum.amount.bytes);
    const Amount amount{static_cast<uint64_t>(bytes), factor * sum.amount.blocks,
                        bytes * total * unseen.relative_variance, bytes * unseen.relative_doubt};
    add_allocation(key, {time, {}, amount});
  }
}

void HeapRecorder::flush() {
  for (const auto& [key, sum] : std::exchange(waiting_, {})) {
    const auto& [site, tid, context] = key;
    stacks::Occurrence occurrence{.time = sum.time,
                                  .tid = tid,
                                  .count = sum.samples.all,
                                  .context = context,
                                  .finished_in_kernel = sum.samples.finished_in_kernel};
    add(events_.alloc, *site, occurrence, static_cast<double>(sum.amount.bytes));
    add(events_.alloc_blocks, *site, occurrence, sum.amount.blocks);
    if (recorder_.wants(*site->stack)) allocated_ += sum.amount;
  }
}

void HeapRecorder::end_recording() {
  flush();
  recorder_.heap().alloc_variance += std::exchange(allocated_, {}).whole_variance();
}

void HeapRecorder::add_snapshot(std::span<const LiveSum> sums, const Sites& sites, bool is_last) {
  const bool counts_samples = is_last && !events_.counts_allocations();
  Amount live;
  for (const LiveSum& sum : sums) {
    const Site& site = *sum.site;
    stacks::Occurrence occurrence{.time = sum.time,
                                  .tid = sum.tid,
                                  .count = counts_samples ? sum.samples.all : 0,
                                  .context = sum.context,
                                  .finished_in_kernel = sum.samples.finished_in_kernel};
    const auto bytes = static_cast<double>(sum.amount.bytes);
    add(events_.leaks, site, occurrence, bytes);
    add(events_.leaks_blocks, site, occurrence, sum.amount.blocks);
    if (sum.keeps_growing) add(events_.growth, site, occurrence, bytes);
    if (recorder_.wants(*site.stack)) live += sum.amount;
  }
  recorder_.heap().live_variance += live.whole_variance();
  for (const auto& [site, bytes] : sites.at_peak()) {
    stacks::Occurrence occurrence{.time = sites.peak_time(), .tid = site->tid, .count = 0};
    add(events_.peak, *site, occurrence, static_cast<double>(bytes));
  }
}

}  // namespace unspool::triggers
