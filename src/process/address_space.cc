#include "process/address_space.h"

#include <vector>

namespace unspool::process {
namespace {

Mapping part_of(Mapping mapping, RuntimeAddress start, RuntimeAddress end) {
  mapping.address = mapping.address_of(start);
  mapping.start = start;
  mapping.end = end;
  return mapping;
}

}  // namespace

AddressSpace::Change AddressSpace::map(const Mapping& mapping) {
  // mprotect and merging announce code again; the parts that are the same keep their version.
  std::vector<std::pair<RuntimeAddress, RuntimeAddress>> new_parts;
  RuntimeAddress next = mapping.start;
  for (auto old = mappings_.upper_bound(next);
       old != mappings_.end() && old->second.start < mapping.end; ++old) {
    if (!old->second.has_same_code_as(mapping)) continue;
    if (next < old->second.start) new_parts.emplace_back(next, old->second.start);
    next = old->second.end;
  }
  if (next < mapping.end) new_parts.emplace_back(next, mapping.end);

  Change change = new_parts.empty() ? Change::none : Change::added;
  for (const auto& [start, end] : new_parts) {
    const bool replaces = unmap(start, end) == Change::replaced;
    Mapping& added = mappings_[end] = part_of(mapping, start, end);
    if (replaces) {
      change = Change::replaced;
    } else {
      added.doubtful_until = 0;
    }
  }
  return change;
}

AddressSpace::Change AddressSpace::unmap(RuntimeAddress start, RuntimeAddress end) {
  Change change = Change::none;
  for (auto found = mappings_.upper_bound(start);
       found != mappings_.end() && found->second.start < end;
       found = mappings_.upper_bound(start)) {
    const Mapping old = std::move(found->second);
    mappings_.erase(found);
    if (old.start < start) mappings_[start] = part_of(old, old.start, start);
    if (end < old.end) mappings_[old.end] = part_of(old, end, old.end);
    change = Change::replaced;
  }
  return change;
}

const Mapping* AddressSpace::find(RuntimeAddress address) const {
  const auto found = mappings_.upper_bound(address);
  return found != mappings_.end() && found->second.start <= address ? &found->second : nullptr;
}

}  // namespace unspool::process
