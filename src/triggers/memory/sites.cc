#include "triggers/memory/sites.h"

#include <algorithm>

namespace unspool::triggers {

Amount Amount::of_sample(uint64_t size, uint64_t weight, uint64_t each) {
  const auto bytes = static_cast<double>(weight);
  const uint64_t unseen = std::max(each != 0 ? each : weight, size) - size;
  return {weight, bytes / static_cast<double>(std::max<uint64_t>(size, 1)),
          bytes * static_cast<double>(unseen)};
}

Amount& Amount::operator+=(const Amount& more) {
  bytes += more.bytes;
  blocks += more.blocks;
  variance += more.variance;
  doubt += more.doubt;
  return *this;
}

SitePtr Sites::find(stacks::Stack stack, uint64_t time) {
  stack.finished_in_kernel = false;
  stacks::StackPtr known = pool_.intern(stack);
  SitePtr& site = sites_[known];
  if (!site) site = std::make_shared<Site>(Site{.stack = std::move(known), .first_at = time});
  return site;
}

void Sites::drop_unused() {
  absl::erase_if(sites_, [this](const auto& entry) {
    return entry.second.use_count() == 1 && bytes_at_peak(*entry.second) == 0;
  });
  pool_.drop_unused();
}

// A heap that grows has a new peak with every block, so the sites can't all be copied each time.
void Sites::add_live(Site& site, int64_t bytes, uint64_t time) {
  site.bytes_at_peak = bytes_at_peak(site);
  site.peak_number = peak_number_;
  site.live_bytes += bytes;
  live_bytes_ += bytes;
  if (live_bytes_ <= peak_bytes_) return;
  peak_bytes_ = live_bytes_;
  peak_time_ = time;
  ++peak_number_;
}

std::vector<std::pair<const Site*, uint64_t>> Sites::at_peak() const {
  std::vector<std::pair<const Site*, uint64_t>> found;
  for (const auto& [stack, site] : sites_) {
    if (const uint64_t bytes = bytes_at_peak(*site)) found.emplace_back(site.get(), bytes);
  }
  return found;
}

}  // namespace unspool::triggers
