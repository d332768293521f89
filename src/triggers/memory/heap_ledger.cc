#include "triggers/memory/heap_ledger.h"

#include <algorithm>

namespace unspool::triggers {

// Returns the weight that a block is to be kept with, or zero. Its expected value is `weight`.
uint64_t HeapLedger::thinned(uint64_t weight) {
  if (weight >= least_weight_) return weight;
  return random_() % least_weight_ < weight ? least_weight_ : 0;
}

size_t HeapLedger::block_count() const {
  size_t count = 0;
  for (const auto& [pid, blocks] : processes_) count += blocks.block_count();
  for (const auto& [pid, blocks] : retired_) count += blocks.block_count();
  return count;
}

void HeapLedger::make_room() {
  size_t count = block_count();
  if (count < most_blocks_ / 4) least_weight_ /= 2;
  const auto weigh = [this](const Block& block) { return thinned(block.weight); };
  for (; count > most_blocks_ * 7 / 8; count = block_count()) {
    least_weight_ = std::max<uint64_t>(2 * least_weight_, 16);
    for (auto& [pid, blocks] : processes_) blocks.reweigh_blocks(weigh);
    for (auto& [pid, blocks] : retired_) blocks.reweigh_blocks(weigh);
  }
  room_ = most_blocks_ - count;
}

void HeapLedger::add(Pid pid, uint64_t address, Block block) {
  if (room_ == 0) make_room();
  --room_;
  block.weight = thinned(block.weight);
  if (block.weight == 0) return of(pid).free(address);
  of(pid).add(address, std::move(block));
}

void HeapLedger::end(Pid pid) {
  if (const auto found = processes_.find(pid); found != processes_.end()) found->second.end();
}

void HeapLedger::retire(Pid pid) {
  auto entry = processes_.extract(pid);
  if (!entry) return;
  entry.mapped().end();
  retired_.emplace_back(pid, std::move(entry.mapped()));
}

void HeapLedger::forget_ended(absl::FunctionRef<bool(Pid)> keeps) {
  absl::erase_if(processes_, [&](const auto& entry) {
    return entry.second.has_ended() && !keeps(entry.first);
  });
  std::erase_if(retired_, [&](const auto& entry) { return !keeps(entry.first); });
}

void HeapLedger::for_each(absl::FunctionRef<void(const Block&)> visit) const {
  for (const auto& [pid, blocks] : processes_) blocks.for_each(visit);
  for (const auto& [pid, blocks] : retired_) blocks.for_each(visit);
}

}  // namespace unspool::triggers
