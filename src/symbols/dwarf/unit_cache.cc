#include "symbols/dwarf/unit_cache.h"

#include "base/units.h"

namespace unspool::symbols::dwarf {
namespace {

constexpr size_t kBudget = 16 * kMiB;
// A split unit may hold a descriptor; this keeps their number to 64.
constexpr size_t kSplitUnitCost = kBudget / 64;

}  // namespace

OpenUnit::OpenUnit(DebugFile& file, const UnitHeader& header, SplitUnits& split_units)
    : unit_(file, header, Unit::Extent::all) {
  if (unit_.root()[Field::dwo_name] && unit_.root()[Field::stmt_list]) {
    split_ = split_units.find(unit_);
  }
}

const InlineTree& OpenUnit::inlines_of(uint64_t function) {
  if (last_inlines_ && last_inlines_->function() == function) return *last_inlines_;
  return last_inlines_.emplace(entries(), function);
}

const FunctionName* OpenUnit::find_name(Reference function) const {
  const auto found = names_.find(std::pair(function.file, function.offset));
  return found != names_.end() ? &found->second : nullptr;
}

const FunctionName& OpenUnit::keep_name(Reference function, FunctionName name) {
  name_bytes_ += (2 * sizeof name) + name.text.size() + name.file.size();
  return names_.emplace(std::pair(function.file, function.offset), std::move(name)).first->second;
}

size_t OpenUnit::bytes() const {
  return unit_.bytes() + (split_ ? split_->unit.bytes() + kSplitUnitCost : 0) +
         (outline_ ? outline_->bytes() : 0) + (lines_ ? lines_->bytes() : 0) + name_bytes_;
}

OpenUnit* UnitCache::open(DebugFile& file, uint64_t offset) {
  const Key key(&file, offset);
  if (const auto found = by_key_.find(key); found != by_key_.end()) {
    slots_.splice(slots_.begin(), slots_, found->second);
  } else {
    const std::optional<UnitHeader> header = file.header_at(offset);
    if (!header) return nullptr;
    slots_.emplace_front(key, *header, split_units_);
    by_key_.emplace(key, slots_.begin());
  }
  slots_.front().is_fresh = true;
  return &slots_.front().unit;
}

void UnitCache::trim() {
  size_t fresh = 0;
  size_t fresh_bytes = 0;
  for (Slot& slot : slots_) {
    if (!std::exchange(slot.is_fresh, false)) break;
    bytes_ -= std::exchange(slot.counted_bytes, slot.unit.bytes());
    bytes_ += slot.counted_bytes;
    fresh_bytes += slot.counted_bytes;
    ++fresh;
  }
  // One huge unit must not push out all those that it refers to.
  while (fresh > 0 && bytes_ - fresh_bytes > kBudget && slots_.size() > fresh) {
    bytes_ -= slots_.back().counted_bytes;
    by_key_.erase(slots_.back().key);
    slots_.pop_back();
  }
}

}  // namespace unspool::symbols::dwarf
