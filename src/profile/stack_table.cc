#include "unspool/stack_table.h"

#include <absl/hash/hash.h>
#include <absl/types/span.h>

#include <algorithm>

namespace unspool::profile {

StackId StackTable::intern(std::span<const LocationId> frames) {
  if (2 * size() >= slots_.size()) {
    slots_.assign(std::max<size_t>(64, 2 * slots_.size()), kEmpty);
    for (StackId id = 0; id < size(); ++id) slot_for((*this)[id]) = id;
  }
  StackId& slot = slot_for(frames);
  if (slot == kEmpty) {
    slot = static_cast<StackId>(size());
    frames_.insert(frames_.end(), frames.begin(), frames.end());
    starts_.push_back(frames_.size());
  }
  return slot;
}

StackId& StackTable::slot_for(std::span<const LocationId> frames) {
  for (size_t i = absl::HashOf(absl::MakeConstSpan(frames.data(), frames.size()));; ++i) {
    StackId& slot = slots_[i & (slots_.size() - 1)];
    if (slot == kEmpty || std::ranges::equal((*this)[slot], frames)) return slot;
  }
}

}  // namespace unspool::profile
