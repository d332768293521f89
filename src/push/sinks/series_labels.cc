#include "push/sinks/series_labels.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/clock.h"
#include "base/text.h"
#include "profile/contexts.h"
#include "profile/spans.h"

namespace unspool::push {
namespace {

using namespace profile;

// docs/labels.md states these.
constexpr size_t kMostKeys = 64;
constexpr size_t kMostAdmittedValues = 100;
constexpr size_t kMostLabelsInSet = 8;
constexpr size_t kMostLabelsWithThreads = 25;  // Pyroscope takes 30, and a sink adds its own.
constexpr size_t kMostSets = 1000;
constexpr auto kRecurrence = static_cast<int64_t>(5 * kSecond);

constexpr size_t kMostRememberedValues = 2000;
constexpr auto kCandidateLifetime = static_cast<int64_t>(300 * kSecond);
constexpr auto kSeriesLifetime = static_cast<int64_t>(3600 * kSecond);

// A program's label must not pass for one that says where the profile is from.
std::set<std::string> reserved_names(const Profile& profile) {
  std::set<std::string> names{"thread", "thread_id", "cpu_logical_number"};
  for (const std::string_view name :
       {key::kService, key::kProcessName, key::kPid, key::kThreadName}) {
    names.insert(identifier(std::string(name)));
  }
  for (const Thread& thread : profile.threads) {
    for (const auto& [name, value] : thread.labels) names.insert(identifier(name));
  }
  return names;
}

size_t room_for_labels(const Profile& profile) {
  size_t room = kMostLabelsInSet;
  for (const Thread& thread : profile.threads) {
    const size_t taken = std::min(thread.labels.size(), kMostLabelsWithThreads);
    room = std::min(room, kMostLabelsWithThreads - taken);
  }
  return room;
}

}  // namespace

std::string identifier(std::string name) {
  std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  return name;
}

void SeriesLabels::fit(Profile& profile) {
  forget_unseen(profile.start_epoch_ns);
  note(profile);
  const std::set<std::string> reserved = reserved_names(profile);
  const size_t room = room_for_labels(profile);
  rewrite_contexts(profile, [&](const Labels& context) {
    Labels fitted = admitted_in(context, room, profile.start_epoch_ns);
    for (auto& [name, text] : fitted) {
      if (!absl::ascii_isalpha(name[0]) || reserved.contains(identifier(name)))
        name.insert(0, "label.");
    }
    // A trace's id alone makes no link, and would be sent as any other label is.
    if (!span_label_in(context, key::kSpan).empty()) {
      std::ranges::copy_if(context, std::back_inserter(fitted), [](const auto& label) {
        return is_span_label(label.first, label.second);
      });
    }
    std::ranges::sort(fitted);
    return fitted;
  });
}

void SeriesLabels::forget_unseen(int64_t now) {
  for (Key& key : std::views::values(keys_)) {
    absl::erase_if(key.values, [&](const auto& entry) {
      const Value& value = entry.second;
      const bool is_old =
          value.last_seen + (value.is_admitted ? kSeriesLifetime : kCandidateLifetime) < now;
      if (is_old && value.is_admitted) --key.admitted;
      return is_old;
    });
  }
  std::erase_if(keys_, [](const auto& entry) { return entry.second.values.empty(); });
  absl::erase_if(sets_, [&](const auto& entry) { return entry.second + kSeriesLifetime < now; });
}

void SeriesLabels::note(const Profile& profile) {
  std::vector<Value> seen(profile.contexts.size());
  for (const Sample& sample : profile.samples) {
    if (sample.context == kNoContext) continue;
    const int64_t time = profile.start_epoch_ns + sample.time_ns;
    seen[sample.context].first_seen = std::min(seen[sample.context].first_seen, time);
    seen[sample.context].last_seen = std::max(seen[sample.context].last_seen, time);
  }
  // A short recording is pushed only once, and its values can't wait to recur.
  const int64_t least_span = std::min(kRecurrence, profile.duration_ns / 2);
  for (ContextId id = 0; id < seen.size(); ++id) {
    if (seen[id].last_seen < seen[id].first_seen) continue;
    for (const auto& [name, text] : profile.contexts[id]) {
      if (!name.empty() && !is_span_label(name, text)) note(name, text, seen[id], least_span);
    }
  }
}

void SeriesLabels::note(const std::string& name, const std::string& text, const Value& seen,
                        int64_t least_span) {
  if (keys_.size() == kMostKeys && !keys_.contains(name)) return;
  Key& key = keys_[name];
  if (key.values.size() > 2 * kMostAdmittedValues) {
    log_.notice("the label '{}' has many values, so servers get at most {} that recur",
                printable(name), kMostAdmittedValues);
  }
  if (key.values.size() == kMostRememberedValues && !key.values.contains(text)) return;
  Value& value = key.values[text];
  value.first_seen = std::min(value.first_seen, seen.first_seen);
  value.last_seen = std::max(value.last_seen, seen.last_seen);
  if (value.is_admitted || key.admitted == kMostAdmittedValues) return;
  value.is_admitted = value.last_seen - value.first_seen >= least_span;
  if (value.is_admitted) ++key.admitted;
}

Labels SeriesLabels::admitted_in(const Labels& context, size_t room, int64_t now) {
  Labels admitted;
  for (const auto& [name, text] : context) {
    const auto key = keys_.find(name);
    if (key == keys_.end() || admitted.size() == room) continue;
    const auto value = key->second.values.find(text);
    if (value != key->second.values.end() && value->second.is_admitted)
      admitted.emplace_back(name, text);
  }
  if (sets_.size() == kMostSets && !sets_.contains(admitted)) {
    log_.warn(
        "labels have come in over {} combinations, so servers get further ones without labels",
        kMostSets);
    return {};
  }
  sets_[admitted] = now;
  return admitted;
}

}  // namespace unspool::push
