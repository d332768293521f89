#include "profile/stack_order.h"

#include <algorithm>
#include <numeric>

namespace unspool::profile {

std::vector<uint32_t> ranks_from_root(const StackTable& stacks) {
  std::vector<StackId> sorted(stacks.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::ranges::sort(sorted, [&](StackId left, StackId right) {
    const auto a = stacks[left];
    const auto b = stacks[right];
    return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend());
  });
  std::vector<uint32_t> ranks(sorted.size());
  for (uint32_t rank = 0; rank < sorted.size(); ++rank) ranks[sorted[rank]] = rank;
  return ranks;
}

}  // namespace unspool::profile
