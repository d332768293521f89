#include "triggers/memory/snapshot.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/clock.h"
#include "base/units.h"

namespace unspool::triggers {
namespace {

// A site's live bytes, by the third of its time in which they were allocated.
using Thirds = std::array<uint64_t, 3>;

// A steady leak has a third of its bytes in each. The oldest is asked for the most, because that is
// where a cache that evicts at random still has a little.
bool is_spread_out(const Thirds& bytes) {
  const uint64_t total = bytes[0] + bytes[1] + bytes[2];
  return total != 0 && bytes[0] >= total / 6 && std::min(bytes[1], bytes[2]) >= (total + 11) / 12;
}

}  // namespace

std::vector<LiveSum> sum_live_blocks(const HeapLedger& ledger, uint64_t start, uint64_t now) {
  // Older blocks are grouped into coarser steps of time, so that a slow leak makes few sums.
  constexpr uint64_t kStepsInAge = 64;
  const auto age_of = [now](uint64_t time) { return now - std::min(now, time); };
  std::vector<LiveSum> sums;
  absl::flat_hash_map<std::tuple<const Site*, Pid, uint64_t, const stacks::Context*>, size_t>
      indices;
  absl::flat_hash_map<const Site*, Thirds> thirds;
  ledger.for_each([&](const Block& block) {
    const Site* site = block.site.get();
    const uint64_t step = std::bit_floor(std::max(kMillisecond, age_of(block.time) / kStepsInAge));
    // Rounding up keeps what is older than the recording by itself.
    const uint64_t rounded = round_up(block.time, step);
    const auto [index, is_new] =
        indices.try_emplace({site, block.tid, rounded, block.context.get()}, sums.size());
    if (is_new) sums.push_back({site, block.tid, block.time, block.context});
    LiveSum& sum = sums[index->second];
    sum.time = std::min(sum.time, block.time);
    sum.samples += {1, block.finished_in_kernel ? 1U : 0U};
    sum.amount += block.amount();
    if (block.time < site->first_at) return;
    const uint64_t third = 3 * (block.time - site->first_at) / (age_of(site->first_at) + 1);
    thirds[site][std::min<uint64_t>(third, 2)] += block.weight;
  });
  // Whatever has only just begun to allocate would pass.
  const uint64_t shortest = std::min(age_of(start) / 3, 60 * kSecond);
  for (LiveSum& sum : sums) {
    sum.keeps_growing =
        sum.time != 0 && age_of(sum.site->first_at) >= shortest && is_spread_out(thirds[sum.site]);
  }
  return sums;
}

}  // namespace unspool::triggers
