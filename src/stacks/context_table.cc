#include "stacks/context_table.h"

#include <absl/hash/hash.h>

namespace unspool::stacks {

using profile::kNoContext;

profile::ContextId ContextTable::intern(const profile::Labels& labels) {
  if (labels.empty()) return kNoContext;
  if (const profile::ContextId known = find(labels); known != kNoContext) return known;
  if (bytes_ < budget_) return add(labels);

  if (!kept_keys_) kept_keys_ = profile::keys_within(contexts_, contexts_.size() / 16);
  profile::Labels fewer = profile::only_keys(labels, *kept_keys_);
  const profile::ContextId known = find(fewer);
  // The keys that are kept may yet come to have many values too.
  const bool has_room = bytes_ < budget_ + (budget_ / 4);
  return known == kNoContext && has_room && !fewer.empty() ? add(std::move(fewer)) : known;
}

profile::ContextId ContextTable::find(const profile::Labels& labels) const {
  const auto found = ids_.find(absl::HashOf(labels));
  return found != ids_.end() && contexts_[found->second] == labels ? found->second : kNoContext;
}

profile::ContextId ContextTable::add(profile::Labels labels) {
  constexpr uint64_t kPerContext = 80;  // In the two tables, and the allocator's header.
  bytes_ += kPerContext;
  for (const auto& label : labels)
    bytes_ += sizeof label + label.first.size() + label.second.size();
  const auto id = static_cast<profile::ContextId>(contexts_.size());
  ids_[absl::HashOf(labels)] = id;
  contexts_.push_back(std::move(labels));
  return id;
}

}  // namespace unspool::stacks
