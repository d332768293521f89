#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

namespace unspool::symbols::dwarf {

struct Range {
  uint64_t start = 0;
  uint64_t end = 0;

  bool contains(uint64_t address) const { return start <= address && address < end; }
};

// From addresses to offsets. Of overlapping ranges the one that starts last wins, then the lowest
// offset.
class RangeMap {
 public:
  void add(Range range, uint64_t offset) { entries_.push_back({range, offset, 0}); }

  // Call between adding and finding.
  void sort() {
    std::ranges::sort(entries_, [](const Entry& a, const Entry& b) {
      return std::tie(a.range.start, b.offset) < std::tie(b.range.start, a.offset);
    });
    uint64_t reach = 0;
    for (Entry& entry : entries_) entry.reach = reach = std::max(reach, entry.range.end);
  }

  std::optional<uint64_t> find(uint64_t address) const {
    constexpr int kMaxOverlaps = 1024;
    auto at = std::ranges::upper_bound(entries_, address, {},
                                       [](const Entry& entry) { return entry.range.start; });
    for (int i = 0; i < kMaxOverlaps && at != entries_.begin() && (--at)->reach > address; ++i) {
      if (at->range.contains(address)) return at->offset;
    }
    return std::nullopt;
  }

  size_t size() const { return entries_.size(); }
  size_t bytes() const { return entries_.capacity() * sizeof(Entry); }

 private:
  struct Entry {
    Range range;
    uint64_t offset;
    uint64_t reach;  // The highest end up to here.
  };

  std::vector<Entry> entries_;
};

}  // namespace unspool::symbols::dwarf
