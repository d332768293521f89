#include "profile/footprint.h"

#include <absl/hash/hash.h>

#include <algorithm>
#include <ranges>

namespace unspool::profile {

void Footprint::add(const Profile& profile, StackId id) {
  const auto stack = profile.stacks[id];
  ++stacks_;
  frames_ += stack.size();
  is_used_.resize(profile.locations.size());
  size_t node = 0;
  for (const LocationId at : std::views::reverse(stack)) {
    locations_ += is_used_[at] ? 0 : 1;
    is_used_[at] = true;
    const std::vector<Line>& lines = profile.locations[at].lines;
    if (lines.empty()) nodes_.insert(node = absl::HashOf(node, at, true));
    for (const Line& line : std::views::reverse(lines)) {
      nodes_.insert(node = absl::HashOf(node, line.function));
    }
  }
}

double Footprint::share_of(const Quotas& quotas, size_t samples, size_t threads) const {
  const auto share = [](size_t used, size_t most) {
    return static_cast<double>(used) / static_cast<double>(most);
  };
  return std::max({share(samples, quotas.samples), share(threads, quotas.threads),
                   share(stacks_, quotas.stacks), share(frames_, quotas.frames),
                   share(locations_, quotas.locations), share(nodes_.size(), quotas.tree_nodes)});
}

}  // namespace unspool::profile
