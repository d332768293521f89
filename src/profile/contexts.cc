#include "profile/contexts.h"

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>

#include <algorithm>

#include "profile/builder.h"
#include "profile/label_keys.h"

namespace unspool::profile {

std::map<std::string_view, size_t> count_values(std::span<const Labels> contexts) {
  absl::flat_hash_set<std::pair<std::string_view, std::string_view>> seen;
  std::map<std::string_view, size_t> counts;
  for (const Labels& context : contexts) {
    for (const auto& [key, value] : context) {
      if (seen.emplace(key, value).second) ++counts[key];
    }
  }
  return counts;
}

LabelKeys keys_within(std::span<const Labels> contexts, size_t most) {
  // Each key that is tried takes a pass over the contexts.
  constexpr size_t kMostKeys = 64;
  std::vector<std::pair<size_t, std::string_view>> by_count;
  for (const auto& [key, count] : count_values(contexts)) by_count.emplace_back(count, key);
  std::ranges::sort(by_count);
  by_count.resize(std::min(by_count.size(), kMostKeys));

  LabelKeys kept;
  std::vector<size_t> hashes(contexts.size());  // Of each context's values for the keys so far.
  for (const auto& [count, key] : by_count) {
    for (size_t i = 0; i < contexts.size(); ++i) {
      hashes[i] = absl::HashOf(hashes[i], label_in(contexts[i], key));
    }
    if (absl::flat_hash_set<size_t>(hashes.begin(), hashes.end()).size() > most) break;
    kept.emplace(key);
  }
  return kept;
}

Labels only_keys(Labels labels, const LabelKeys& keys) {
  std::erase_if(labels, [&](const auto& label) { return !keys.contains(label.first); });
  return labels;
}

void rewrite_contexts(Profile& profile, const std::function<Labels(const Labels&)>& change) {
  Builder joined;
  std::vector<ContextId> ids;
  ids.reserve(profile.contexts.size());
  for (const Labels& context : profile.contexts) {
    const Labels changed = change(context);
    ids.push_back(changed.empty() ? kNoContext : joined.intern(changed));
  }
  profile.contexts = std::move(joined.profile().contexts);
  for (Sample& sample : profile.samples) {
    if (sample.context != kNoContext) sample.context = ids[sample.context];
  }
}

}  // namespace unspool::profile
