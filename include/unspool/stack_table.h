#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace unspool::profile {

using LocationId = uint32_t;
using StackId = uint32_t;

// Distinct stacks, each stored once, innermost frame first. Ids count up from zero.
class StackTable {
 public:
  // `frames` must not point into this table.
  StackId intern(std::span<const LocationId> frames);

  std::span<const LocationId> operator[](StackId id) const {
    return std::span(frames_).subspan(starts_[id], starts_[id + 1] - starts_[id]);
  }
  size_t size() const { return starts_.size() - 1; }

 private:
  static constexpr StackId kEmpty = UINT32_MAX;

  StackId& slot_for(std::span<const LocationId> frames);

  std::vector<LocationId> frames_;
  std::vector<size_t> starts_{0};
  // Open addressing over ids: a library set would need a pointer back here, which copies break.
  std::vector<StackId> slots_;
};

}  // namespace unspool::profile
