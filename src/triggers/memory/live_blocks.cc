#include "triggers/memory/live_blocks.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>

#include "base/clock.h"
#include "bpf/memory_abi.h"

namespace unspool::triggers {

std::vector<std::pair<uint64_t, stacks::Occurrence>> sum_live_blocks(const kernel::BpfObject& bpf) {
  // Older blocks are grouped into coarser steps of time, so that a slow leak makes few sums.
  constexpr uint64_t kStepsInAge = 64;
  const uint64_t now = monotonic_ns();
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, uint64_t> heaps_since;
  for (const auto& [key, time] : bpf.entries<abi::block_key, uint64_t>("live_heaps")) {
    heaps_since[{key.space, key.address}] = time;
  }
  std::vector<std::pair<uint64_t, stacks::Occurrence>> sums;
  absl::flat_hash_map<std::tuple<uint64_t, uint32_t, uint64_t>, size_t> indices;
  for (const auto& [key, block] : bpf.entries<abi::block_key, abi::live_block>("live_blocks")) {
    const auto heap = heaps_since.find({key.space, block.heap});
    if (block.heap != 0 && (heap == heaps_since.end() || block.time < heap->second)) continue;
    const uint64_t age = now - std::min(now, block.time);
    const uint64_t step = std::bit_floor(std::max(kMillisecond, age / kStepsInAge));
    const auto [index, is_new] =
        indices.try_emplace({block.stack, block.tid, block.time / step * step}, sums.size());
    if (is_new) sums.push_back({block.stack, {.time = block.time, .tid = block.tid, .count = 0}});
    stacks::Occurrence& sum = sums[index->second].second;
    sum.time = std::min(sum.time, block.time);
    ++sum.count;
    sum.value += block.bytes;
  }
  return sums;
}

}  // namespace unspool::triggers
