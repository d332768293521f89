#include "triggers/memory/source_choice.h"

#include <algorithm>

namespace unspool::triggers {

std::vector<ProbeSet> choose_points(const std::vector<MappedAllocator>& mapped) {
  const bool has_ours = std::ranges::any_of(
      mapped, [](const auto& each) { return each.allocator->sampled_malloc.has_value(); });
  // We can't know what another's sampler covers, so it is taken to cover every block.
  const bool has_others = std::ranges::any_of(
      mapped, [](const auto& each) { return each.allocator->is_others_sampler(); });
  std::vector<ProbeSet> chosen;
  for (const auto& [allocator, is_sampled] : mapped) {
    const bool is_covered = has_others || (has_ours && (allocator->is_c_library || is_sampled));
    for (const PointSet set : kPointSets) {
      bool is_needed = set == PointSet::mappings ? !has_ours : !is_covered;
      if (set == PointSet::sampler) is_needed = !has_ours || !allocator->is_others_sampler();
      if (is_needed && !(*allocator)[set].empty()) chosen.emplace_back(allocator, set);
    }
  }
  return chosen;
}

}  // namespace unspool::triggers
