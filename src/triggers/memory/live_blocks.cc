#include "triggers/memory/live_blocks.h"

#include <unistd.h>

#include <algorithm>

#include "base/units.h"

namespace unspool::triggers {
namespace {

uint64_t end_of_pages(uint64_t start, uint64_t size) {
  const auto page = static_cast<uint64_t>(getpagesize());
  return start + round_up(size, page);
}

// Returns a mapping that has another size, and that was sampled with the same chance.
Block resized(Block mapping, uint64_t size) {
  mapping.weight = static_cast<uint64_t>(__uint128_t{mapping.weight} * size / mapping.size);
  mapping.size = size;
  return mapping;
}

}  // namespace

void LiveBlocks::count(const Block& block, int sign) {
  if (has_ended_) return;
  sites_->add_live(*block.site, sign * static_cast<int64_t>(block.weight), block.time);
}

void LiveBlocks::add(uint64_t address, Block block) {
  const auto [entry, is_new] = blocks_.try_emplace(address);
  if (!is_new) count(entry->second, -1);
  count(block, 1);
  entry->second = std::move(block);
}

void LiveBlocks::free(uint64_t address, Pid tid) {
  constexpr size_t kMostThreads = 1024;
  auto entry = blocks_.extract(address);
  if (!entry) {
    freed_.erase(tid);
    return;
  }
  count(entry.mapped(), -1);
  if (freed_.size() == kMostThreads) freed_.clear();
  freed_[tid] = {address, std::move(entry.mapped())};
}

void LiveBlocks::keep(uint64_t address, Pid tid) {
  auto entry = freed_.extract(tid);
  if (entry && entry.mapped().first == address) add(address, std::move(entry.mapped().second));
}

void LiveBlocks::set_heap(uint64_t address, uint64_t heap) {
  if (Block* block = block_at(address)) block->heap = heap;
}

void LiveBlocks::destroy_heap(uint64_t heap) {
  reweigh_blocks([heap](const Block& block) { return block.heap == heap ? 0 : block.weight; });
}

void LiveBlocks::map(uint64_t start, Block block) {
  if (block.size == 0) return;
  unmap(start, block.size);
  count(block, 1);
  mappings_[start] = std::move(block);
}

void LiveBlocks::unmap(uint64_t start, uint64_t size) {
  const uint64_t end = end_of_pages(start, size);
  auto entry = mappings_.upper_bound(start);
  if (entry != mappings_.begin()) --entry;
  std::vector<std::pair<uint64_t, Block>> remnants;
  while (entry != mappings_.end() && entry->first < end) {
    const auto& [first, mapping] = *entry;
    const uint64_t last = first + mapping.size;
    if (last <= start) {
      ++entry;
      continue;
    }
    if (first < start) remnants.emplace_back(first, resized(mapping, start - first));
    if (last > end) remnants.emplace_back(end, resized(mapping, last - end));
    count(mapping, -1);
    entry = mappings_.erase(entry);
  }
  for (auto& [first, remnant] : remnants) {
    count(remnant, 1);
    mappings_[first] = std::move(remnant);
  }
}

void LiveBlocks::remap(uint64_t old_start, uint64_t old_size, uint64_t start, uint64_t size,
                       uint64_t time) {
  const auto after = mappings_.upper_bound(old_start);
  if (after == mappings_.begin()) return;
  const auto [first, mapping] = *std::prev(after);
  if (old_start - first >= mapping.size) return;
  Block moved = resized(mapping, size);
  moved.time = time;
  unmap(old_start, old_size);
  map(start, std::move(moved));
}

void LiveBlocks::set_level(uint64_t id, const Block& level) {
  constexpr size_t kMostSteps = 64;
  std::vector<Block>& steps = levels_[id];
  uint64_t total = 0;
  for (const Block& step : steps) total += step.weight;
  while (total > level.weight) {
    const uint64_t less = std::min(total - level.weight, steps.back().weight);
    total -= less;
    set_weight(steps.back(), steps.back().weight - less);
    if (steps.back().weight == 0) steps.pop_back();
  }
  if (total == level.weight) return;
  steps.push_back(level);
  steps.back().weight -= total;
  count(steps.back(), 1);
  if (steps.size() <= kMostSteps) return;
  // The two steps that are closest in time become one. The first may be older than the recording.
  size_t closest = 2;
  const auto gap = [&](size_t index) { return steps[index].time - steps[index - 1].time; };
  for (size_t index = 3; index < steps.size(); ++index) {
    if (gap(index) < gap(closest)) closest = index;
  }
  steps[closest - 1].weight += steps[closest].weight;
  steps.erase(steps.begin() + static_cast<ptrdiff_t>(closest));
}

Block* LiveBlocks::block_at(uint64_t address) {
  const auto found = blocks_.find(address);
  return found != blocks_.end() ? &found->second : nullptr;
}

Block* LiveBlocks::mapping_at(uint64_t start) {
  const auto found = mappings_.find(start);
  return found != mappings_.end() ? &found->second : nullptr;
}

void LiveBlocks::set_weight(Block& block, uint64_t weight) {
  count(block, -1);
  block.weight = weight;
  count(block, 1);
}

void LiveBlocks::end() {
  for_each([this](const Block& block) { count(block, -1); });
  has_ended_ = true;
}

// All the blocks leave the totals first, so that no half-way sum passes for a peak.
void LiveBlocks::reweigh_blocks(absl::FunctionRef<uint64_t(const Block&)> weigh) {
  for (const auto& [address, block] : blocks_) count(block, -1);
  for (auto& [address, block] : blocks_) {
    block.weight = weigh(block);
    count(block, 1);
  }
  absl::erase_if(blocks_, [](const auto& entry) { return entry.second.weight == 0; });
}

void LiveBlocks::for_each(absl::FunctionRef<void(const Block&)> visit) const {
  for (const auto& [address, block] : blocks_) visit(block);
  for (const auto& [start, mapping] : mappings_) visit(mapping);
  for (const auto& [id, steps] : levels_) std::ranges::for_each(steps, visit);
}

}  // namespace unspool::triggers
