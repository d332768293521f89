#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>

#include "unspool/profile.h"

namespace unspool::profile {

using LabelKeys = std::set<std::string, std::less<>>;

// Returns how many different values each key has.
std::map<std::string_view, size_t> count_values(std::span<const Labels> contexts);

// Returns the keys to keep if the contexts are to come to at most `most` different ones. Those with
// the most values go first, so a tenant's name outlasts a request's id.
LabelKeys keys_within(std::span<const Labels> contexts, size_t most);

Labels only_keys(Labels labels, const LabelKeys& keys);

// Gives each sample what `change` makes of its context, and joins the contexts that are then equal.
void rewrite_contexts(Profile& profile, const std::function<Labels(const Labels&)>& change);

}  // namespace unspool::profile
