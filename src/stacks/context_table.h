#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <vector>

#include "base/units.h"
#include "profile/contexts.h"

namespace unspool::stacks {

// Interns the contexts of one recording within a budget. Past the budget, new contexts go without
// the labels that have the most values, such as the ids of requests. Only the thread that handles
// records calls it.
class ContextTable {
 public:
  static constexpr uint64_t kBudget = 64 * kMiB;

  explicit ContextTable(uint64_t budget = kBudget) : budget_(budget) {}

  profile::ContextId intern(const profile::Labels& labels);

  bool is_full() const { return kept_keys_.has_value(); }
  uint64_t bytes() const { return bytes_; }
  std::vector<profile::Labels> take() && { return std::move(contexts_); }

 private:
  profile::ContextId find(const profile::Labels& labels) const;
  profile::ContextId add(profile::Labels labels);

  uint64_t budget_;
  uint64_t bytes_ = 0;
  std::vector<profile::Labels> contexts_;
  absl::flat_hash_map<size_t, profile::ContextId> ids_;  // By hash, to keep only one copy of each.
  std::optional<profile::LabelKeys> kept_keys_;
};

}  // namespace unspool::stacks
