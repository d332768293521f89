#include "triggers/memory/heap_book.h"

#include <algorithm>

#include "base/clock.h"
#include "base/units.h"

namespace unspool::triggers {
namespace {

constexpr size_t kMostLiveBlocks = 262144;
constexpr uint64_t kFlushPeriod = 100 * kMillisecond;

ChannelId channel_of(const abi::block_record& record) {
  const bool is_range = record.change == abi::RANGE_MAPPED ||
                        record.change == abi::RANGE_UNMAPPED ||
                        record.change == abi::RANGE_REMAPPED;
  return {record.header.pid, is_range ? abi::CHANNEL_MAPPINGS : abi::CHANNEL_BLOCKS};
}

}  // namespace

HeapBook::HeapBook(Workspace& workspace, const MemoryEvents& events, bool is_bounded)
    : workspace_(workspace),
      follows_blocks_(events.follows_blocks()),
      is_bounded_(is_bounded),
      ledger_(sites_, kMostLiveBlocks),
      recorder_(events, workspace.recorder),
      runtime_heaps_(workspace, sites_, follows_blocks_ ? &ledger_ : nullptr, recorder_),
      history_(workspace, sites_, ledger_) {}

const HeapBook::Walk& HeapBook::walk_of(const abi::block_record& record) {
  Walk& walk = walks_by_key_[record.stack];
  if (walk.site) return walk;
  const stacks::StackPtr stack = workspace_.stacks.find(record.stack);
  if (!stack) return walk;
  return walk = {sites_.find(*stack, record.header.time), stack->finished_in_kernel,
                 workspace_.stacks.find_context(record.stack)};
}

HeapBook::Bounded& HeapBook::bounded(ChannelId channel) {
  auto found = bounded_.find(channel);
  if (found == bounded_.end()) {
    Bounded fresh{.survivors = {workspace_.system, channel.first, channel.second}};
    found = bounded_.emplace(channel, std::move(fresh)).first;
  }
  return found->second;
}

void HeapBook::note_survivor(const abi::block_record& record) {
  if (is_bounded_ && record.origin != abi::FROM_SAMPLER) {
    bounded(channel_of(record)).survivors.note(record);
  }
}

void HeapBook::on_sample(const abi::block_record& record, const Walk& walk) {
  const SitePtr& site = walk.site;
  const abi::record_header& header = record.header;
  const AllocationSums::Sum sum{header.time,
                                {1, walk.finished_in_kernel ? 1U : 0U},
                                Amount::of_sample(record.size, record.weight)};
  site->tid = header.tid;
  const Origin origin{site, header.tid, walk.context};
  recorder_.add_allocation(origin, sum);
  if (record.origin == abi::FROM_METERED_BREAKPOINT) {
    bounded(channel_of(record)).metered.add(origin, sum);
  }
  if (!follows_blocks_ || record.address == 0) return;
  note_survivor(record);
  Block block{.site = site,
              .size = record.size,
              .weight = record.weight,
              .time = header.time,
              .tid = header.tid,
              .finished_in_kernel = walk.finished_in_kernel,
              .context = walk.context};
  if (record.change == abi::RANGE_MAPPED) {
    ledger_.of(header.pid).map(record.address, std::move(block));
  } else {
    ledger_.add(header.pid, record.address, std::move(block));
  }
}

void HeapBook::on_change(const abi::block_record& record) {
  note_survivor(record);
  LiveBlocks& live = ledger_.of(record.header.pid);
  switch (record.change) {
    case abi::BLOCK_FREED: return live.free(record.address, record.header.tid);
    case abi::BLOCK_KEPT: return live.keep(record.address, record.header.tid);
    case abi::BLOCK_IN_HEAP: return live.set_heap(record.address, record.size);
    case abi::HEAP_DESTROYED: return live.destroy_heap(record.address);
    case abi::RANGE_UNMAPPED: return live.unmap(record.address, record.size);
    default:
      return live.remap(record.weight, record.stack, record.address, record.size,
                        record.header.time);
  }
}

void HeapBook::on_shut(ChannelId channel) {
  if (follows_blocks_) bounded(channel).survivors.on_shut(ledger_.of(channel.first));
}

void HeapBook::add_unseen(const AllocationSums& seen, const Unseen& unseen) {
  if (unseen.factor == 0) return;
  recorder_.add_unseen(seen, unseen, monotonic_ns());
  workspace_.recorder.add_heap_source(profile::Heap::kPartTimeSource);
}

void HeapBook::on_rested(ChannelId channel, const Unseen& unseen) {
  Bounded& own = bounded(channel);
  own.survivors.scale(unseen, monotonic_ns());
  add_unseen(std::exchange(own.metered, {}), unseen);
}

void HeapBook::on_onset_rested(ChannelId channel) {
  Bounded& own = bounded(channel);
  own.survivors.scale(std::nullopt, monotonic_ns());
  own.onset = std::exchange(own.metered, {});
}

void HeapBook::on_onset_settled(ChannelId channel, const Unseen& unseen) {
  Bounded& own = bounded(channel);
  own.survivors.settle(unseen);
  add_unseen(std::exchange(own.onset, {}), unseen);
}

bool HeapBook::is_named(Pid pid) const {
  const process::Child* child = workspace_.target.child();
  return (child != nullptr && child->pid() == pid) ||
         std::ranges::count(workspace_.target.options().pids, pid) > 0;
}

void HeapBook::on_process(process::ProcessChange change, Pid pid) {
  using process::ProcessChange;
  runtime_heaps_.on_process(change, pid);
  history_.on_process(change, pid);
  if (change == ProcessChange::exiting && !workspace_.system.is_running(pid)) ledger_.end(pid);
  if (change != ProcessChange::executed && change != ProcessChange::ended) return;
  ledger_.retire(pid);
  bounded_.erase({pid, abi::CHANNEL_BLOCKS});
  bounded_.erase({pid, abi::CHANNEL_MAPPINGS});
}

void HeapBook::on_batch_end(uint64_t now) {
  if (start_ == 0) start_ = now;
  runtime_heaps_.read_if_due(now);
  if (follows_blocks_ && now >= history_.due()) history_.read(now);
  if (now < next_flush_) return;
  next_flush_ = now + kFlushPeriod;
  recorder_.flush();
  walks_by_key_.clear();
  review_survivors(now, false);
}

void HeapBook::review_survivors(uint64_t now, bool checks_all) {
  for (auto& [channel, own] : bounded_) {
    own.survivors.review(ledger_.of(channel.first), now, checks_all);
  }
}

uint64_t HeapBook::due() const {
  return std::min(runtime_heaps_.due(), follows_blocks_ ? history_.due() : UINT64_MAX);
}

void HeapBook::take_snapshot(uint64_t now, bool is_last) {
  if (is_last) runtime_heaps_.read(now);
  recorder_.end_recording();
  if (!follows_blocks_) return;
  if (is_last) {
    review_survivors(now, true);
  } else {
    // The recording is about to end if a named process has, and what that left is the result.
    ledger_.forget_ended([this](Pid pid) { return is_named(pid); });
  }
  history_.read(now);
  recorder_.add_snapshot(sum_live_blocks(ledger_, start_, now), sites_, is_last);
  if (!ledger_.has_thinned()) return;
  workspace_.log.notice("more than {} sampled blocks were live, so leaks has a sample of those",
                        format_count(kMostLiveBlocks * 7 / 8));
}

}  // namespace unspool::triggers
